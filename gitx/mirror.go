package gitx

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Mirror stands in for the user's repository on another machine. It is a directory
// beside the clone, which borrows from it, and it is sent only what it lacks.
type Mirror struct {
	dir string
	// has lists the commits that it holds with their history, by the folder of their repository.
	has map[string][]string
	// lfs is the content that it holds, and scanned the commit last searched for pointers.
	lfs     map[string]bool
	scanned string
	// furnished is set once it has the tags, hooks and other files that stay the same for a run.
	furnished bool
}

// topFolder is the folder of the top repository in a mirror.
const topFolder = "top"

func (s submodule) folder() string {
	return fmt.Sprintf("sub-%x", sha256.Sum256([]byte(path.Join(s.parent, s.path))))[:16]
}

// OpenMirror checks that the clone's machine has the programs that it needs, and learns what an earlier run left in dir.
func (c Clone) OpenMirror(ctx context.Context, dir string) (*Mirror, error) {
	m := &Mirror{dir: dir, has: map[string][]string{}, lfs: map[string]bool{}}
	c.Mirror = m
	// Deepening a shallow repository changes what it means to have a commit.
	depth := fmt.Sprintf("%x", sha256.Sum256([]byte(c.shallow)))
	out, err := c.run(ctx, Script{Name: "start", Source: embedded("mirror")}, variable{"depth", depth}, variable{"needs_lfs", flag(c.usesLFS)})
	if exitedWith(err, 10) {
		return nil, Usagef("it lacks %s; install that in its image, or with its setup key", strings.TrimSpace(out))
	}
	for line := range strings.Lines(out) {
		switch folder, id, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case folder == "lfs":
			m.lfs[id] = true
		case IsObjectID(id):
			m.has[folder] = append(m.has[folder], id)
		}
	}
	return m, err
}

// IsNew reports whether nothing has been sent yet.
func (m *Mirror) IsNew() bool { return len(m.has) == 0 }

// Has reports whether the commit has been sent.
func (m *Mirror) Has(commit string) bool { return slices.Contains(m.has[topFolder], commit) }

// delivery is what a mirror is about to get.
type delivery struct {
	parcel Parcel
	// packs are to be indexed, and spooled are their files here.
	packs, spooled []string
	commits        map[string][]string
	lfs            []string
}

// deliver runs a script once the mirror has what gather collects, in one round trip.
func (c Clone) deliver(ctx context.Context, gather func(*delivery) error, script Script, variables ...variable) error {
	d := &delivery{commits: map[string][]string{}}
	defer func() {
		for _, file := range d.spooled {
			_ = os.Remove(file)
		}
	}()
	if err := gather(d); err != nil || len(d.parcel) == 0 && script.Source == "" {
		return err
	}
	var receipt strings.Builder
	for _, folder := range slices.Sorted(maps.Keys(d.commits)) {
		for _, id := range d.commits[folder] {
			receipt.WriteString(folder + " " + id + "\n")
		}
	}
	for _, oid := range d.lfs {
		receipt.WriteString("lfs " + oid + "\n")
	}
	script.Source = embedded("deliver") + script.Source
	variables = append(variables, variable{"packs", strings.Join(d.packs, " ")}, variable{"object_format", c.repo.objectFormat})
	err := c.send(ctx, append(d.parcel, Item{Name: "receipt", Content: []byte(receipt.String())}), script, variables...)
	if err != nil {
		return err
	}
	for folder, ids := range d.commits {
		c.Mirror.has[folder] = append(c.Mirror.has[folder], ids...)
	}
	for _, oid := range d.lfs {
		c.Mirror.lfs[oid] = true
	}
	return nil
}

// Share makes commits of the user's repository readable in the clone, as they always are in one on this machine.
func (c Clone) Share(ctx context.Context, commits ...string) error {
	if c.Mirror == nil {
		return nil
	}
	return c.deliver(ctx, func(d *delivery) error { return c.addHistory(ctx, d, "", topFolder, commits) }, Script{Name: "send commits"})
}

// addCheckout gathers all that checking a commit out takes.
func (c Clone) addCheckout(ctx context.Context, d *delivery, commit string) error {
	tips := []string{commit}
	if !c.Mirror.furnished {
		d.parcel = append(slices.Clone(c.furniture), Item{Name: "tags", Content: []byte(c.tags)})
		for line := range strings.Lines(c.tags) {
			id, _, _ := strings.Cut(line, " ")
			tips = append(tips, id)
		}
	}
	if err := c.addHistory(ctx, d, "", topFolder, tips); err != nil {
		return err
	}
	if c.Mirror.scanned == commit {
		return nil
	}
	// A partial clone's history has gaps, which the checked-out tree may not have.
	if c.partial && c.sparse == "" {
		revisions := commit + "^{tree}\n"
		if c.Mirror.scanned != "" {
			revisions += "^" + c.Mirror.scanned + "^{tree}\n"
		}
		if err := c.addPack(ctx, d, "", topFolder, revisions); err != nil {
			return err
		}
	}
	if err := c.addSubmodules(ctx, d, commit); err != nil {
		return err
	}
	return c.addLFS(ctx, d, commit)
}

// addHistory packs what the mirror lacks of some commits or tags. The checkout is "" for the top repository.
func (c Clone) addHistory(ctx context.Context, d *delivery, checkout, folder string, tips []string) error {
	has := c.Mirror.has[folder]
	tips = slices.DeleteFunc(slices.Clone(tips), func(id string) bool { return slices.Contains(has, id) })
	if len(tips) == 0 {
		return nil
	}
	revisions := slices.Clone(tips)
	if len(has) > 0 {
		// The user's repository may have pruned one since.
		known, err := c.repo.exec(ctx, invocation{
			dir: checkout, args: []string{"cat-file", "--batch-check=^%(objectname)"},
			stdin: strings.NewReader(strings.Join(has, "\n") + "\n"), env: []string{"GIT_NO_LAZY_FETCH=1"},
		})
		if err != nil {
			return err
		}
		for line := range strings.Lines(known) {
			if line[0] == '^' {
				revisions = append(revisions, strings.TrimSpace(line))
			}
		}
	}
	d.commits[folder] = append(d.commits[folder], tips...)
	return c.addPack(ctx, d, checkout, folder, strings.Join(revisions, "\n")+"\n", "--missing=allow-promisor")
}

func (c Clone) addPack(ctx context.Context, d *delivery, checkout, folder, revisions string, options ...string) error {
	file, err := os.CreateTemp("", "git-dex-pack-")
	if err != nil {
		return err
	}
	defer file.Close()
	d.spooled = append(d.spooled, file.Name())
	args := append([]string{"pack-objects", "--revs", "--stdout", "-q", "--delta-base-offset", "--non-empty"}, options...)
	if _, err := c.repo.exec(ctx, invocation{dir: checkout, args: args, stdin: strings.NewReader(revisions), stdout: file}); err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Size() == 0 {
		return err
	}
	name := folder + "/objects/pack/pack-" + strings.ToLower(rand.Text()) + ".pack"
	d.packs, d.parcel = append(d.packs, name), append(d.parcel, Item{Name: name, Source: file.Name()})
	return nil
}

// addSubmodules leaves it to the reset to complain of a commit that the user's copy lacks.
func (c Clone) addSubmodules(ctx context.Context, d *delivery, commit string) error {
	heads := map[string]string{".": commit}
	for _, s := range c.submodules {
		if s.gitDir == "" || heads[s.parent] == "" {
			continue
		}
		entry, err := c.repo.exec(ctx, invocation{
			dir: filepath.Join(c.repo.Root, s.parent), args: []string{"ls-tree", "--format=%(objecttype) %(objectname)", heads[s.parent], "--", s.path},
		})
		if err != nil {
			return err
		}
		full := path.Join(s.parent, s.path)
		wanted, isCommit := strings.CutPrefix(strings.TrimSpace(entry), "commit ")
		if !isCommit || !c.repo.SubmoduleHas(ctx, full, wanted) {
			continue
		}
		heads[full] = wanted
		d.parcel = append(d.parcel, Item{Name: s.folder() + "/shallow", Source: filepath.Join(s.gitDir, "shallow")})
		if err := c.addHistory(ctx, d, filepath.Join(c.repo.Root, full), s.folder(), []string{wanted}); err != nil {
			return err
		}
	}
	return nil
}
