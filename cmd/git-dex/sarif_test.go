package main

import (
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// validSARIF is `sarif FILE`: the file must satisfy the SARIF 2.1.0 schema.
func validSARIF(ts *testscript.TestScript, negated bool, args []string) {
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(ts.Getenv("TESTDATA"), "sarif", "sarif-2.1.0-rtm.5.json"))
	ts.Check(err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	if err := schema.Validate(document); (err != nil) != negated {
		ts.Fatalf("validating %s gave: %v", args[0], err)
	}
}
