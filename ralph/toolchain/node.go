package toolchain

import (
	"encoding/json"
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
	return n.Dependencies[name] != "" || n.DevDependencies[name] != ""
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
		p.Checks = append(p.Checks, manager.exec+"tsc --noEmit")
	}
	if manifest.uses("eslint") && (dir.has("eslint.config.*", ".eslintrc*") || manifest.ESLintConfig != nil) {
		p.Checks = append(p.Checks, manager.exec+"eslint .")
	}
	// A manifest that does not parse must fail a check, not remove them all.
	if test := manifest.Scripts.Test; unreadable || test != "" && !strings.Contains(test, "no test specified") {
		p.Checks = append(p.Checks, manager.test)
	}
}
