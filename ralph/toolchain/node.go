package toolchain

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

type nodePackage struct {
	Scripts struct {
		Test string `json:"test"`
	} `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
	Workspaces      json.RawMessage   `json:"workspaces"`
	ESLintConfig    json.RawMessage   `json:"eslintConfig"`
}

func (n nodePackage) uses(name string) bool {
	return n.versionOf(name) != ""
}

func (n nodePackage) versionOf(name string) string {
	return cmp.Or(n.Dependencies[name], n.DevDependencies[name])
}

// testsWriteInHome is true of nyc before version 15, and the sandbox refuses that.
func (n nodePackage) testsWriteInHome() bool {
	major, _, _ := strings.Cut(strings.TrimLeft(n.versionOf("nyc"), "^~=v"), ".")
	number, err := strconv.Atoi(major)
	return err == nil && number < 15
}

// packageManager is how one of them installs, runs a local tool, and runs the test script.
type packageManager struct{ install, exec, test string }

func packageManagerOf(dir folder, manifest nodePackage) packageManager {
	npm := packageManager{exec: "npx --no-install ", test: "npm test"}
	switch {
	case dir.has("pnpm-lock.yaml"):
		return packageManager{"pnpm install --frozen-lockfile", "pnpm exec ", "pnpm test"}
	case dir.has("yarn.lock") && dir.has(".yarnrc.yml"):
		return packageManager{"yarn install --immutable", "yarn run ", "yarn test"}
	case dir.has("yarn.lock"):
		return packageManager{"yarn install --frozen-lockfile", "yarn run ", "yarn test"}
	case dir.has("bun.lock", "bun.lockb"):
		return packageManager{"bun install --frozen-lockfile", "bun run ", "bun run test"}
	case dir.has("package-lock.json", "npm-shrinkwrap.json"):
		npm.install = "npm ci --no-audit --no-fund"
	case len(manifest.Dependencies)+len(manifest.DevDependencies)+len(manifest.Workspaces) > 0:
		npm.install = "npm install --no-package-lock --no-audit --no-fund"
	}
	return npm
}

// onlyRefers reports whether a tsconfig.json, which may have comments, leaves all its files to other ones.
func onlyRefers(tsconfig string) bool {
	dense := strings.Join(strings.Fields(tsconfig), "")
	return strings.Contains(dense, `"references":`) && (strings.Contains(dense, `"files":[]`) || strings.Contains(dense, `"include":[]`))
}

func (p *Profile) addNode(dir folder) {
	if !dir.has("package.json") {
		return
	}
	var manifest nodePackage
	unreadable := json.Unmarshal([]byte(dir.read("package.json")), &manifest) != nil
	manager := packageManagerOf(dir, manifest)
	if manager.install != "" {
		p.Setup = append(p.Setup, manager.install)
	}
	if dir.has("tsconfig.json") && manifest.uses("typescript") {
		tsc := "tsc --noEmit"
		if onlyRefers(dir.read("tsconfig.json")) {
			tsc = "tsc --build --force" // Only a build follows references.
		}
		p.Checks = append(p.Checks, manager.exec+tsc)
	}
	if manifest.uses("eslint") && (dir.has("eslint.config.*", ".eslintrc*") || manifest.ESLintConfig != nil) {
		p.Checks = append(p.Checks, manager.exec+"eslint .")
	}
	if manifest.testsWriteInHome() {
		// npx finds node and the user's npm settings before HOME changes, and passes them on.
		manager.test = "npx -c 'HOME=$TMPDIR " + manager.test + "'"
	}
	// A manifest that does not parse must fail a check, not remove them all.
	if test := manifest.Scripts.Test; unreadable || test != "" && !strings.Contains(test, "no test specified") {
		p.Checks = append(p.Checks, manager.test)
	}
}
