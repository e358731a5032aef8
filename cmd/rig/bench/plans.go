package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"git-dex/cmd/rig"
)

// graph lists, for each group of a plan, the groups that it depends on. Ids count from 1.
type graph [][]int

// layers makes each group depend on all of the layer before: layers(1, 6, 1) is one, then six, then one.
func layers(widths ...int) graph {
	var groups graph
	var before []int
	for _, width := range widths {
		var layer []int
		for range width {
			groups = append(groups, before)
			layer = append(layer, len(groups))
		}
		before = layer
	}
	return groups
}

// newPlan writes a plan outside any repository, and returns its path.
func (l *lab) newPlan(groups graph) string {
	var text strings.Builder
	text.WriteString("# Write files\n")
	for i, depends := range groups {
		var ids []string
		for _, id := range depends {
			ids = append(ids, strconv.Itoa(id))
		}
		fmt.Fprintf(&text, "\n## Task %d: Write file %[1]d\nDepends: %s\n- [ ] Write task-%[1]d.txt\n", i+1, cmp.Or(strings.Join(ids, ", "), "none"))
	}
	dir := must(os.MkdirTemp(l.Temp, "plan-"))
	check(rig.Files{"write-files.md": text.String()}.Write(dir))
	return filepath.Join(dir, "write-files.md")
}
