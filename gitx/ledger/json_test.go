package ledger_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"git-dex/gitx/ledger"
)

func TestAListIsEncodedAsPartOfItsObject(t *testing.T) {
	type item struct{ Path, Note string }
	type object struct {
		Name string
		List []item `json:"list,omitempty"`
	}
	for _, count := range []int{0, 1, 2, 300} {
		list := make([]item, count)
		for i := range list {
			list[i] = item{fmt.Sprint("a<b>", i), "one\ntwo"}
		}
		var got object
		record := ledger.JSONWithList("r", object{Name: "n"}, "list", list)
		if err := json.Unmarshal(record.Content, &got); err != nil || got.Name != "n" || !slices.Equal(got.List, list) {
			t.Errorf("%d items: got %s (%v)", count, record.Content, err)
		}
	}
}
