package ralph

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/plan"
	"git-dex/ralph/workspace"
)

// tickWhenLanding makes a group's commit tick its boxes, if the plan's file is tracked.
// Only git-dex ticks: an agent's own edits there could claim work that was never checked.
func (r *run) tickWhenLanding(job *Job, group plan.Group) {
	source, repo := r.plan.Source, r.engine.Repo
	if source == "" || filepath.IsAbs(source) {
		return
	}
	job.Frozen = []string{source}
	if len(r.engine.Protected(gitx.Version{Path: source})) > 0 {
		return // The ticks would be part of an agent's commit.
	}
	job.Finish = func(ctx context.Context, tree string) (string, error) {
		file, err := repo.Read(tree+":"+source, config.MaxFileSize)
		if err != nil || file.Type != "blob" || file.Size > config.MaxFileSize {
			return tree, nil //nolint:nilerr // The file is not tracked.
		}
		ticked, err := plan.Tick(file.Content, group.Key)
		if err != nil || bytes.Equal(ticked, file.Content) || r.hasUncommittedEdits(ctx, source) {
			return tree, nil //nolint:nilerr // What is committed there is not this plan.
		}
		return repo.WithContent(ctx, tree, source, ticked)
	}
}

// hasUncommittedEdits reports whether ticking the file would run into the user's edits of it.
func (r *run) hasUncommittedEdits(ctx context.Context, source string) bool {
	r.editedOnce.Do(func() {
		if branch, _ := r.engine.Repo.CurrentBranch(ctx); branch != r.target.branch {
			return
		}
		if r.edited, _ = r.engine.Repo.Dirty(ctx, source); r.edited {
			r.engine.Emit.Notef("%s has uncommitted edits, so its boxes stay as they are", source)
		}
	})
	return r.edited
}

// Limits on the files that are shared from beside a plan.
const (
	maxSpecFiles = 200
	maxSpecBytes = 4 << 20
)

// specNames are the files that spec-driven tools put beside their task lists.
var specNames = []string{
	"spec.md", "design.md", "requirements.md", "bugfix.md", "proposal.md", "plan.md", "research.md", "data-model.md", "quickstart.md", "prompt.md", "prd.md",
}

// specFormats gives the folders of further specifications beside a plan's file, each with its kinds of file.
func specFormats(planFile string) map[string][]string {
	formats := map[string][]string{"specs": {".md"}}
	if strings.EqualFold(planFile, "tasks.md") {
		formats["checklists"] = []string{".md"}
		formats["contracts"] = []string{".md", ".yaml", ".yml", ".json", ".graphql", ".proto", ".sql", ".ts"}
	}
	return formats
}

// mentionedFiles lists the names of the Markdown files that a text speaks of.
func mentionedFiles(text string) map[string]bool {
	names := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}) {
		if word = strings.TrimRight(word, "."); strings.HasSuffix(word, ".md") {
			names[word] = true
		}
	}
	return names
}

// shareSpecs copies the specifications beside the plan's file, committed or not, to
// where the agent can read them, and returns that directory or "".
func (r *run) shareSpecs(ctx context.Context, w *workspace.Workspace) (string, error) {
	if r.plan.Source == "" || !r.local {
		return "", nil
	}
	source := r.engine.sourcePath(r.plan.Source)
	folder, err := os.OpenRoot(filepath.Dir(source))
	if err != nil {
		return "", nil // The plan's folder has gone, and the ledger's copy is in use.
	}
	defer folder.Close()
	// A file is shared only for a reason: the folder may be a home directory, or hold credentials.
	formats, mentioned := specFormats(filepath.Base(source)), mentionedFiles(r.plan.Text)
	dir, files, size := "", 0, int64(0)
	err = fs.WalkDir(folder.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || name == filepath.Base(source) {
			return nil //nolint:nilerr // An unreadable neighbour is not needed.
		}
		lower := strings.ToLower(name)
		top, _, _ := strings.Cut(lower, "/")
		hidden := entry.Name()[0] == '.'
		if entry.IsDir() && (hidden || formats[top] == nil) {
			return fs.SkipDir
		}
		wanted := !hidden && (slices.Contains(specNames, lower) || mentioned[name] || slices.Contains(formats[top], path.Ext(lower)))
		info, err := entry.Info()
		if err != nil || !wanted || !info.Mode().IsRegular() || files == maxSpecFiles || size+info.Size() > maxSpecBytes {
			return nil //nolint:nilerr // It has just been deleted.
		}
		content, err := folder.ReadFile(name)
		if err != nil {
			return nil //nolint:nilerr // As above.
		}
		files, size = files+1, size+info.Size()
		put, err := w.PutFile(ctx, "specs/"+name, content)
		dir = strings.TrimSuffix(put, filepath.FromSlash("/"+name))
		return err
	})
	return dir, err
}
