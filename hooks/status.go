package hooks

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"git-dex/gitx"
)

// State says whether a push from this checkout is reviewed.
type State string

// The states of the hook.
const (
	Active State = "active"
	Absent State = "absent"
	Broken State = "broken" // installed, but a push would not be reviewed
)

// Status is the hook's state, with a sentence that explains it.
type Status struct {
	State  State    `json:"state"`
	Detail string   `json:"detail"`
	Notes  []string `json:"notes,omitempty"`
}

// Inspect follows the way that a push would take to the launcher.
func Inspect(ctx context.Context, repo *gitx.Repo) (Status, error) {
	configured, _, err := repo.ConfiguredHooks(ctx, hookName)
	if err != nil {
		return Status{}, err
	}
	s, err := findSite(ctx, repo)
	if err != nil {
		return Status{}, err
	}
	inConfig, launcher := slices.Contains(configured, configName), contents(launcherPath(repo.CommonDir))
	const reinstall = "; run `git dex hooks install`"
	switch {
	case launcher == "" && inConfig:
		return broken("%s is missing or empty"+reinstall, launcherPath(repo.CommonDir))
	case launcher == "":
		return Status{State: Absent, Detail: "pushes are not reviewed; `git dex hooks install` turns that on"}, nil
	case os.Getenv("GIT_DEX_SKIP") == "1":
		return broken("GIT_DEX_SKIP=1 is set; unset it")
	case inConfig:
		return active(launcher, configSection+" in git's configuration", nil)
	case s.manager == "husky" && !runnable(s.entry):
		return broken("husky is not set up in this checkout; run `npx husky`")
	case s.manager == "husky" && os.Getenv("HUSKY") == "0":
		return broken("HUSKY=0 is set; unset it")
	case !hasBlock(contents(s.file)) && !s.sourcedByLefthook():
		return broken("%s does not call git-dex"+reinstall, s.shown())
	case !runnable(s.entry):
		return broken("git cannot execute its hook; run `chmod +x %s`", s.entry)
	case s.manager != "husky" && !runnable(s.file):
		return broken("%s is not executable"+reinstall, s.shown())
	case s.manager != "":
		return active(launcher, s.shown()+" ("+s.manager+")", s.notes())
	}
	return active(launcher, s.shown(), s.notes())
}

func broken(format string, args ...any) (Status, error) {
	return Status{State: Broken, Detail: "installed, but pushes are not reviewed: " + fmt.Sprintf(format, args...)}, nil
}

func active(launcher, through string, notes []string) (Status, error) {
	if program := recordedProgram(launcher); !runnable(program) {
		notes = append(notes, program+" is gone, so a client without git-dex on its PATH cannot push; run `git dex hooks install`")
	}
	return Status{State: Active, Detail: "pushes are reviewed, through " + through, Notes: notes}, nil
}

func recordedProgram(launcher string) string {
	_, rest, _ := strings.Cut(launcher, "\ninstalled=")
	line, _, _ := strings.Cut(rest, "\n")
	words, _ := shellquote.Split(line)
	return strings.Join(words, " ")
}

func (s site) shown() string {
	if relative, inside := within(s.repo.Root, s.file); inside {
		return relative
	}
	return s.file
}

func (s site) notes() (notes []string) {
	if s.reach == team && !s.committed() {
		notes = append(notes, "commit "+s.shown()+" so that it lasts; it does nothing for those who have not installed the hook")
	}
	if s.manager == "lefthook" && !hasBlock(contents(s.lefthookLocal())) {
		notes = append(notes, "lefthook will drop the review when it next rewrites its hooks; run `git dex hooks install` after it does")
	}
	return notes
}
