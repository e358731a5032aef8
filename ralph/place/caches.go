package place

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"git-dex/gitx"
)

// cache is where a toolchain keeps what it downloads and builds.
type cache struct {
	// programs use the cache. If one is on PATH, a missing cache is made.
	programs string
	// variables move the cache; the first is the one to set.
	variables string
	// standard is its place when no variable is set, if it has one.
	standard string
	// directories and files name the writable parts, when not all of it is.
	directories, files string
}

func knownCaches(env environment) []cache {
	xdg := cmp.Or(env.get("XDG_CACHE_HOME"), "~/.cache")
	native, data := xdg, cmp.Or(env.get("XDG_DATA_HOME"), "~/.local/share")
	yarn := "yarn"
	if runtime.GOOS == "darwin" {
		native, data, yarn = "~/Library/Caches", cmp.Or(env.get("XDG_DATA_HOME"), "~/Library"), "Yarn"
	}
	gopath, _, _ := strings.Cut(cmp.Or(env.get("GOPATH"), "~/go"), string(os.PathListSeparator))
	return []cache{
		{programs: "go", variables: "GOCACHE", standard: native + "/go-build"},
		{programs: "go", variables: "GOMODCACHE", standard: gopath + "/pkg/mod"},
		{programs: "go", standard: gopath + "/pkg/sumdb"},
		{variables: "GOTMPDIR"},
		{programs: "golangci-lint", variables: "GOLANGCI_LINT_CACHE", standard: native + "/golangci-lint"},
		{programs: "staticcheck", variables: "STATICCHECK_CACHE", standard: native + "/staticcheck"},
		{
			programs: "cargo", variables: "CARGO_HOME", standard: "~/.cargo",
			directories: "registry git", files: ".package-cache .package-cache-mutate .global-cache",
		},
		{programs: "npm", variables: "npm_config_cache NPM_CONFIG_CACHE", standard: "~/.npm"},
		{programs: "npm", standard: native + "/node-gyp"},
		{programs: "pnpm", variables: "pnpm_config_store_dir npm_config_store_dir", standard: cmp.Or(env.get("PNPM_HOME"), data+"/pnpm") + "/store"},
		{programs: "pnpm", standard: native + "/pnpm"},
		{programs: "yarn", variables: "YARN_CACHE_FOLDER", standard: native + "/" + yarn},
		{programs: "yarn", variables: "YARN_GLOBAL_FOLDER", standard: "~/.yarn/berry"},
		{programs: "bun", variables: "BUN_INSTALL_CACHE_DIR", standard: cmp.Or(env.get("BUN_INSTALL"), "~/.bun") + "/install/cache"},
		{variables: "COREPACK_HOME", standard: xdg + "/node/corepack"},
		{programs: "deno", variables: "DENO_DIR", standard: native + "/deno"},
		{programs: "pip pip3", variables: "PIP_CACHE_DIR", standard: native + "/pip"},
		{programs: "uv", variables: "UV_CACHE_DIR", standard: xdg + "/uv"},
		{programs: "poetry", variables: "POETRY_CACHE_DIR", standard: native + "/pypoetry"},
		{programs: "pre-commit", variables: "PRE_COMMIT_HOME", standard: xdg + "/pre-commit"},
		{
			programs: "gradle", variables: "GRADLE_USER_HOME", standard: "~/.gradle",
			directories: "caches wrapper daemon native jdks notifications workers .tmp",
		},
		{programs: "mvn java", standard: "~/.m2", directories: "repository wrapper"},
		{programs: "ccache", variables: "CCACHE_DIR", standard: native + "/ccache"},
		{standard: "~/.ccache"},
		{programs: "sccache", variables: "SCCACHE_DIR", standard: native + "/sccache"},
		{programs: "zig", variables: "ZIG_GLOBAL_CACHE_DIR", standard: xdg + "/zig"},
		{programs: "composer", variables: "COMPOSER_CACHE_DIR", standard: native + "/composer"},
		{programs: "dotnet", variables: "NUGET_PACKAGES", standard: "~/.nuget/packages"},
	}
}

// cachePlan is how confined commands get working caches.
type cachePlan struct {
	writable []string
	// programs lists the directories of PATH that lie inside a cache.
	programs []string
	// env moves the caches that cannot stay where they are.
	env []string
}

type cachePlanner struct {
	cachePlan
	base          environment
	protect, path []string
	// spare takes the caches of tools that are not installed, yet may come with a
	// project, and those that are unsafe to open. It keeps the home directory tidy.
	spare string
}

// planCaches finds the caches and makes those that are needed. One that cannot
// be made is left out, and its tool fails as it would outside the sandbox.
func planCaches(env environment, protect []string) cachePlan {
	planner := cachePlanner{base: withGoSettings(env), protect: protect}
	for _, dir := range env.path() {
		if filepath.IsAbs(dir) {
			planner.path = append(planner.path, gitx.RealPath(dir))
		}
	}
	spare := env.expandHome(cmp.Or(env.get("XDG_CACHE_HOME"), "~/.cache") + "/git-dex/toolchains")
	if planner.safe(spare) {
		planner.open(spare, cache{})
		planner.spare = spare
	}
	for _, known := range knownCaches(planner.base) {
		planner.add(known)
	}
	for _, dir := range planner.path {
		if withinAny(dir, planner.writable) && exists(dir) {
			planner.programs = append(planner.programs, dir)
		}
	}
	return planner.cachePlan
}

// CacheDirs lists the directories that toolchains write with this environment,
// for a program that brings a sandbox of its own. It makes those that are needed.
func CacheDirs(env []string) []string {
	plan := planCaches(environment(nil).with(env...), nil)
	return slices.DeleteFunc(plan.writable, func(path string) bool { return !isDir(path) })
}

func (p *cachePlanner) add(known cache) {
	variables := strings.Fields(known.variables)
	var chosen string
	for _, key := range variables {
		chosen = cmp.Or(chosen, p.base.get(key))
	}
	root := p.base.expandHome(cmp.Or(chosen, known.standard))
	if !filepath.IsAbs(root) {
		return // unset, "off", or relative to the workspace
	}
	needed := chosen != "" || exists(root) || slices.ContainsFunc(strings.Fields(known.programs), p.installed)
	if needed && p.safe(root) {
		p.open(root, known)
		return
	}
	if len(variables) == 0 {
		return
	}
	p.env = append(p.env, variables...)
	if known.standard != "" && p.spare != "" {
		p.env = append(p.env, variables[0]+"="+filepath.Join(p.spare, strings.ToLower(variables[0])))
	}
}

func (p *cachePlanner) installed(program string) bool {
	_, err := p.base.lookPath(program, "")
	return err == nil
}

// safe reports whether root may be opened as a cache.
func (p *cachePlanner) safe(root string) bool {
	if !filepath.IsAbs(root) {
		return false
	}
	root = gitx.RealPath(root)
	holdsHome := p.base.home() != "" && within(gitx.RealPath(p.base.home()), root)
	return !holdsHome && root != gitx.RealPath("/tmp") && !slices.Contains(p.path, root) && !insideCheckout(root, p.protect, p.base)
}

func (p *cachePlanner) open(root string, known cache) {
	for name := range strings.FieldsSeq(cmp.Or(known.directories, ".")) {
		dir := filepath.Join(root, name)
		if os.MkdirAll(dir, 0o750) == nil {
			p.grant(dir)
		}
	}
	for name := range strings.FieldsSeq(known.files) {
		if file, err := os.OpenFile(filepath.Join(root, name), os.O_CREATE, 0o600); err == nil {
			_ = file.Close()
			p.grant(file.Name())
		}
	}
}

func (p *cachePlanner) grant(path string) {
	if p.safe(path) {
		p.writable = append(p.writable, gitx.RealPath(path))
	}
}

// withGoSettings adds what `go env -w` saved; the environment wins, as it does for go.
func withGoSettings(env environment) environment {
	config := cmp.Or(env.get("XDG_CONFIG_HOME"), "~/.config")
	if runtime.GOOS == "darwin" {
		config = "~/Library/Application Support"
	}
	saved, _ := os.ReadFile(env.expandHome(cmp.Or(env.get("GOENV"), config+"/go/env")))
	for line := range strings.Lines(string(saved)) {
		if key, _, ok := strings.Cut(line, "="); ok && strings.HasPrefix(key, "GO") && env.get(key) == "" {
			env = env.with(strings.TrimSpace(line))
		}
	}
	return env
}
