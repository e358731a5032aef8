package box

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
	"git-dex/gitx/config"
)

// nodeWait leaves an autoscaler time to add a node.
const nodeWait = 5 * time.Minute

// newKubernetes gives each workspace a Pod. The user's options go to every kubectl command.
func newKubernetes(settings config.Box, env []string) (Driver, error) {
	if settings.Image == "" {
		return nil, missingKey(settings, "image", "IMAGE")
	}
	options, err := splitKey(settings, "options", settings.Options)
	if err != nil {
		return nil, err
	}
	if settings.Namespace != "" {
		options = append(options, "--namespace={namespace}")
	}
	kubectl := func(args ...string) []string { return slices.Concat([]string{"kubectl"}, options, args) }
	patch, err := podPatch(settings)
	if err != nil {
		return nil, err
	}
	pods := &prefix{
		client: client{env}, settings: settings,
		open: append(kubectl("run", "{id}", "--rm", "--stdin", "--quiet", "--restart=Never", "--image={image}", "--pod-running-timeout=15m",
			"--labels="+strings.Join(append(slices.Clone(settings.Labels), managedLabel), ","),
			"--override-type=strategic", "--overrides="+patch, "--command", "--"), firstProcess()...),
		exec:  kubectl("exec", "--stdin", "{id}", "--container={id}", "--"),
		close: kubectl("delete", "pod", "{id}", "--now", "--wait=false", "--ignore-not-found"),
		list:  kubectl("get", "pods", "--selector="+managedLabel, "--output=name"),
	}
	waiting := kubectl("get", "pod", "{id}", "--output=jsonpath={.status.containerStatuses[*].state.waiting['reason','message']}"+
		`{.status.conditions[?(@.reason=="Unschedulable")]['reason','message']}`)
	return &leased{prefix: pods, stuck: func(ctx context.Context, id string, waited time.Duration) error {
		state, _ := pods.client.output(ctx, pods.fill(waiting, id)...)
		switch reason, _, _ := strings.Cut(state, " "); reason {
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError":
			return fmt.Errorf("the Pod cannot start: %s\ncheck dex.box.%[2]s.image and dex.box.%[2]s.pod", state, settings.Name)
		case "Unschedulable":
			if waited > nodeWait {
				return fmt.Errorf("no node takes the Pod: %s\nlower dex.box.%[2]s.cpus or dex.box.%[2]s.memory, so that the Pods of all workspaces fit at once", state, settings.Name)
			}
		}
		return nil
	}}, nil
}

// object is a part of a Pod. Users may set any field, so it has no fixed shape.
type object = map[string]any

// podPatch returns the user's part of the Pod, with git-dex's own values where that has none.
func podPatch(settings config.Box) (string, error) {
	var pod object
	if err := json.Unmarshal([]byte(cmp.Or(settings.Pod, "{}")), &pod); err != nil || pod == nil {
		return "", gitx.Usagef(`dex.box.%s.pod is no JSON object; write it like '{"spec": {"nodeSelector": {"pool": "agents"}}}'`, settings.Name)
	}
	resources := object{}
	if settings.CPUs != "" {
		resources["cpu"] = settings.CPUs
	}
	if settings.Memory != "" {
		resources["memory"] = settings.Memory
	}
	patch, err := json.Marshal(withDefaults(pod, object{"spec": object{
		"activeDeadlineSeconds":         max(1, int(settings.TTL.Seconds())),
		"terminationGracePeriodSeconds": 1,
		// An agent has no business with the cluster.
		"automountServiceAccountToken": false,
		"enableServiceLinks":           false,
		"containers":                   []any{object{"name": "{id}", "resources": object{"requests": resources, "limits": resources}}},
	}}))
	return string(patch), err
}

// withDefaults fills the gaps in a JSON value. Lists are matched by position.
func withDefaults(value, defaults any) any {
	switch defaults := defaults.(type) {
	case object:
		if fields, isObject := value.(object); isObject {
			for name, field := range defaults {
				fields[name] = withDefaults(fields[name], field)
			}
		}
	case []any:
		if items, isList := value.([]any); isList {
			for i := range min(len(items), len(defaults)) {
				items[i] = withDefaults(items[i], defaults[i])
			}
		}
	}
	if value == nil {
		return defaults
	}
	return value
}
