package toolchain

import (
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"git-dex/gitx"
)

const venvPython = ".venv/bin/python"

// developmentNames are the usual names of the extras and groups that hold test tools.
var developmentNames = []string{"dev", "test", "tests", "testing", "lint", "typing"}

func isRequirements(file string) bool {
	name, isText := strings.CutSuffix(file, ".txt")
	kind := strings.Trim(strings.Replace(name, "requirements", "", 1), "-_.")
	return isText && strings.Contains(name, "requirements") && (kind == "" || slices.Contains(developmentNames, kind))
}

func (p *Profile) addPython(dir folder, installs bool) {
	var requirements []string
	texts := []string{dir.read("pyproject.toml"), dir.read("setup.cfg"), dir.read("setup.py"), dir.read("tox.ini")}
	for _, entry := range dir.entries {
		if isRequirements(entry.Name) {
			requirements = append(requirements, "-r", entry.Name)
			texts = append(texts, dir.read(entry.Name))
		}
	}
	declared := strings.Join(texts, "\n")
	var tools []string
	if dir.has("pytest.ini", ".pytest.ini", "conftest.py") || strings.Contains(declared, "pytest") ||
		declared != "" && (dir.has("test_*.py") || dir.sub("tests").has("test_*.py", "*_test.py", "conftest.py")) {
		tools = append(tools, "pytest")
	}
	if dir.has("mypy.ini", ".mypy.ini") || namesMypy(declared) {
		// Its cache is not kept: it trusts a file of the same size and second, and so can pass a broken commit.
		tools = append(tools, "mypy")
	}

	runner := ""
	if install := pythonInstall(dir, requirements, tools); install != "" && installs {
		p.Setup = append(p.Setup, install)
		// The workspace's own interpreter cannot import the checkout's editable install.
		runner = venvPython + " -m "
	}
	if dir.has("setup.py") || strings.Contains(texts[0], "[project]") || strings.Contains(texts[0], "[build-system]") {
		imports := "."
		if src := dir.sub("src"); src.hasAnywhere("*.py") && !src.has("__init__.py") {
			imports = "src"
		}
		p.Imports = append(p.Imports, imports)
	}
	for _, tool := range tools {
		if tool == "mypy" && !dir.hasAnywhere("*.py") {
			continue // It fails when it has nothing to read.
		}
		if tool == "pytest" && !dir.hasAnywhere("test_*.py") && !dir.hasAnywhere("*_test.py") {
			tool += " || [ $? = 5 ]" // That is how it exits while there is no test.
		}
		if tool == "mypy" && !listsMypyTargets(dir.read("mypy.ini")+"\n"+dir.read(".mypy.ini")+"\n"+declared) {
			tool += " ."
		}
		p.Checks = append(p.Checks, runner+tool)
	}
}

// namesMypy is not misled by .mypy_cache, or by mypy-extensions, which other tools bring in.
func namesMypy(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '_' })
	return slices.Contains(words, "mypy")
}

// listsMypyTargets reports whether mypy's own section, in INI or TOML, says what it is to read.
func listsMypyTargets(text string) bool {
	inSection := false
	for line := range strings.Lines(text) {
		key, _, _ := strings.Cut(line, "=")
		if key = strings.TrimSpace(key); strings.HasPrefix(key, "[") {
			inSection = strings.HasPrefix(key, "[mypy]") || strings.HasPrefix(key, "[tool.mypy]")
		} else if inSection && slices.Contains([]string{"files", "packages", "modules"}, key) {
			return true
		}
	}
	return false
}

// pythonInstall returns the command that builds .venv, or "" if there is nothing to install.
func pythonInstall(dir folder, requirements, tools []string) string {
	var manifest struct {
		Groups map[string][]toml.Primitive `toml:"dependency-groups"`
	}
	// The installer reports a file that does not parse.
	keys, _ := toml.Decode(dir.read("pyproject.toml"), &manifest)
	var extras, grouped []string
	for _, name := range developmentNames {
		if keys.IsDefined("project", "optional-dependencies", name) {
			extras = append(extras, name)
		}
		for _, item := range manifest.Groups[name] {
			if requirement := ""; keys.PrimitiveDecode(item, &requirement) == nil {
				grouped = append(grouped, requirement)
			}
		}
	}
	switch {
	case dir.has("uv.lock"):
		return strings.Join(append([]string{"uv sync --frozen --all-groups"}, extras...), " --extra ")
	case dir.has("poetry.lock"):
		return strings.Join(append([]string{"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"}, extras...), " --extras ")
	}
	if keys.IsDefined("project") || keys.IsDefined("build-system") || dir.has("setup.py") {
		target := "."
		if len(extras) > 0 {
			target += "[" + strings.Join(extras, ",") + "]"
		}
		requirements = append(requirements, "-e", target)
	}
	if len(requirements) == 0 {
		return ""
	}
	return "python3 -m venv --system-site-packages .venv && " + venvPython + " -m pip install -q " +
		gitx.Quote(slices.Concat(requirements, grouped, tools)...)
}
