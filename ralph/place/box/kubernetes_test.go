package box

import (
	"strings"
	"testing"
	"time"

	"git-dex/gitx/config"
)

func TestPodPatchKeepsBothSides(t *testing.T) {
	got, err := podPatch(config.Box{TTL: time.Hour, CPUs: "2", Pod: `{"spec": {"automountServiceAccountToken": true,
		"containers": [{"resources": {"limits": {"cpu": "4"}}}, {"name": "db"}]}}`})
	const want = `{"spec":{"activeDeadlineSeconds":3600,"automountServiceAccountToken":true,"containers":[` +
		`{"name":"{id}","resources":{"limits":{"cpu":"4"},"requests":{"cpu":"2"}}},{"name":"db"}],` +
		`"enableServiceLinks":false,"terminationGracePeriodSeconds":1}}`
	if got != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestPodMustBeAnObject(t *testing.T) {
	for _, pod := range []string{"null", "[]", "spec: {}", `{"spec":`} {
		if _, err := podPatch(config.Box{Name: "far", Pod: pod}); err == nil || !strings.Contains(err.Error(), "dex.box.far.pod") {
			t.Errorf("%s gives the error %v", pod, err)
		}
	}
}
