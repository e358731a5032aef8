//go:build tools

package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/terminal"
)

const archiveName = "git-dex_1.0.0_test.tar.gz"

// newDownloader is someone with the scripted agent and a release in ~/Down loads, but neither Go nor git-dex.
func newDownloader(t *testing.T, tools ...string) (u user, archive string) {
	t.Parallel()
	world, err := newWorld(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u, archive = user{world, t}, filepath.Join(world.Home, "Down loads", archiveName)
	u.must(u.Allow(append(tools, "gzip", "sha256sum")...), os.Remove(filepath.Join(u.Bin, "git-dex")), os.Mkdir(filepath.Dir(archive), 0o755))
	u.must(exec.Command("tar", "-I", "gzip -1", "-cf", archive, "-C", filepath.Dir(program), "git-dex").Run())
	content, err := os.ReadFile(archive)
	u.must(err, rig.Files{"checksums.txt": fmt.Sprintf("%x  %s\r\n", sha256.Sum256(content), archiveName)}.Write(filepath.Dir(archive)))
	return u, archive
}

func (u user) must(errs ...error) {
	u.t.Helper()
	if err := errors.Join(errs...); err != nil {
		u.t.Fatal(err)
	}
}

func (u user) installer(args ...string) *exec.Cmd {
	u.t.Helper()
	installer, err := u.Installer()
	u.must(err)
	installer.Args = append(installer.Args, args...)
	return installer
}

// runInstaller returns the output of install.sh, which must exit with this code.
func (u user) runInstaller(code int, args ...string) string {
	u.t.Helper()
	installer := u.installer(args...)
	output, err := installer.CombinedOutput()
	if installer.ProcessState.ExitCode() != code {
		u.t.Fatalf("install.sh %q: %v, not exit status %d:\n%s", args, err, code, output)
	}
	return string(output)
}

func TestInstallVerifiesArchive(t *testing.T) {
	u, archive := newDownloader(t, "curl")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(archive))))
	defer server.Close()
	url := server.URL + "/" + archiveName
	u.want(u.follow(u.runInstaller(0, url), "git dex --version"), "git-dex")
	u.runInstaller(0, "--uninstall")
	u.want(u.runInstaller(2, "git-dex.deb"), "apt install './git-dex.deb'")

	u.must(os.WriteFile(archive, []byte("cut short"), 0o644))
	u.want(u.runInstaller(1, url), "does not match its checksum")
	u.must(rig.Files{"checksums.txt": "00  other.tar.gz\n"}.Write(filepath.Dir(archive)))
	u.want(u.runInstaller(1, archive), "does not list "+archiveName)
	u.must(os.Remove(filepath.Join(filepath.Dir(archive), "checksums.txt")))
	u.want(u.runInstaller(1, archive), "there is no", "checksums.txt")
	if left := u.follow("", "find .local -type f"); left != "" {
		t.Errorf("these are left:\n%s", left)
	}
}

func TestInstallFromGitURL(t *testing.T) {
	u := newUser(t)
	// A stand-in, since the real sources would be compiled afresh in the clone.
	u.must(u.InitRepo(filepath.Join(u.Home, "origin"), rig.Files{
		"go.mod": "module git-dex\n", "cmd/git-dex/main.go": "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"cloned\") }\n",
	}))
	u.want(u.follow(u.runInstaller(0, "file://"+u.Home+"/origin"), "git dex"), "cloned")
	u.want(u.runInstaller(1, "file://"+u.Home+"/nothing"), "is no directory, archive or git URL")
	u.want(u.runInstaller(2, u.Temp), "is not a checkout of git-dex")
}

func TestInstallOffersPath(t *testing.T) {
	u, archive := newDownloader(t)
	u.must(rig.Files{".profile": "MINE=kept"}.Write(u.Home))
	for _, step := range [][2]string{{"\r", "--add-to-path"}, {"y\r", "Added to"}} {
		term := terminal.Start(t, u.installer(archive), 300, 30)
		term.Await(`\[y/N\]`)
		term.Type(step[0])
		term.Await(step[1])
		term.AwaitExit(0)
	}
	u.want(u.runInstaller(0, "--add-to-path", archive), "already adds it")
	u.want(u.follow("", ". ./.profile; echo $MINE; git dex --version"), "kept\ngit-dex")
	u.runInstaller(0, "--uninstall")
	if profile := u.follow("", "cat .profile"); profile != "MINE=kept" {
		t.Errorf(".profile is now:\n%s", profile)
	}
	u.want(u.runInstaller(1, "--uninstall"), "is not installed")
}

// TestInstallCompletes installs, runs a job, and presses Tab in a new terminal of each shell.
func TestInstallCompletes(t *testing.T) {
	for _, shell := range []struct {
		name, profile, setUp string
	}{
		{"bash", ".bashrc", ". /usr/share/bash-completion/bash_completion; PS1='ready> '"},
		{"zsh", ".zshrc", "autoload compinit; compinit -u; PS1='ready> '"},
		{"fish", ".config/fish/config.fish", "set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end"},
	} {
		t.Run(shell.name, func(t *testing.T) {
			u, archive := newDownloader(t, shell.name)
			u.Setenv("SHELL", filepath.Join(u.Bin, shell.name))
			output := u.runInstaller(0, "--add-to-path", archive)
			profile := u.follow("", "cat "+shell.profile) + "\n" + regexp.MustCompile(`(?m)^  fpath=.*\n`).FindString(output) + shell.setUp
			u.must(rig.Files{shell.profile: profile, "../../agent.sh": "review() { report minor task-1.txt 1 'Too: short'; }"}.Write(u.Home))
			repo := filepath.Join(u.Home, "repo")
			u.must(u.InitRepo(repo, rig.Files{"roadmap.md": ""}))
			u.want(u.follow(output, "cd repo; git dex -y --no-fix --name pair 'two files'"), "COMPLETE")
			id := regexp.MustCompile(`"id": "(\w+)"`).FindStringSubmatch(u.follow(output, "cd repo; git dex findings --json"))[1]

			window := u.Command(repo, shell.name, "-i")
			window.Env = slices.Concat(window.Env, []string{"TERM=xterm"})
			term := terminal.Start(t, window, 120, 40)
			term.Await("ready>")
			for _, step := range [][2]string{
				{"git dex\tfina", "git dex finalize"},
				{"git dex run --no-r", "git dex run --no-review"},
				{"git dex run pa", "git dex run pair"},
				{"git dex run road", "git dex run roadmap.md"},
				{"git dex findings dismiss ", "git dex findings dismiss " + id},
				{"git dex review --fail-on=cr", "git dex review --fail-on=critical"},
				{"cd\rgit -C repo dex show pa", "git -C repo dex show pair"},
			} {
				term.Type("\x15" + step[0] + "\t")
				term.Await("ready> " + step[1])
			}
		})
	}
}
