package ledger_test

import (
	"testing"

	"git-dex/gitx/ledger"
)

func TestAListIsEncodedAsPartOfItsObject(t *testing.T) {
	type item struct{ Path, Note string }
	type object struct {
		Name string
		List []item `json:"list,omitempty"`
	}
	for _, count := range []int{1, 2, 300} {
		list := make([]item, count)
		list[0] = item{"a<b>", "one\ntwo"}
		got, want := ledger.JSONWithList("r", object{Name: "n"}, "list", list), ledger.JSON("r", object{"n", list})
		if string(got.Content) != string(want.Content) {
			t.Errorf("%d items: got %s, want %s", count, got.Content, want.Content)
		}
	}
}
