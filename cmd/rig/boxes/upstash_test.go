//go:build boxes && linux

package boxes_test

import (
	"slices"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/boxes"
	"git-dex/cmd/rig/upstash"
)

func init() { engines["upstash"] = startUpstash }

// startUpstash starts a stand-in. The suite has no route to the real service.
func startUpstash(t *testing.T, world *rig.World) engine {
	server := upstash.Start(upstash.Options{
		Dir: scratch(t), Path: systemPath, Limit: 10, Starting: []string{"creating"},
		Furnish: func(root string) error { return boxes.WriteRoot(root, boxFiles) },
	})
	t.Cleanup(func() { check(t, server.Close()) })
	for _, pair := range server.Env() {
		name, value, _ := strings.Cut(pair, "=")
		world.Setenv(name, value)
	}
	machines := func(*testing.T) (ids []string) {
		for _, box := range server.Boxes() {
			ids = append(ids, box.ID)
		}
		return ids
	}
	return engine{
		settings: []string{"driver=upstash"},
		machines: machines,
		kill: func(t *testing.T, call process) {
			ids := machines(t)
			at := slices.IndexFunc(ids, func(id string) bool { return call.hasRoot(server.Root(id)) })
			if at < 0 {
				t.Fatalf("process %d is in none of %v", call.pid, ids)
			}
			check(t, server.Kill(ids[at]))
		},
	}
}
