package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"git-dex/gitx/lazy"
)

var jsonStart = lazy.Regexp(`^\s*(?://.*\s*)*(?:\[\s*)?\{\s*["}/]`)

func isJSON(text string) bool { return jsonStart().MatchString(text) }

// scalar is a JSON string or number, since writers of prd.json use both.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	var number json.Number
	if err := json.Unmarshal(data, &number); err == nil {
		*s = scalar(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// id makes s one word.
func (s scalar) id() string {
	return strings.Join(strings.Fields(strings.ReplaceAll(squeeze(string(s)), ",", " ")), "-")
}

type story struct {
	ID                 scalar   `json:"id"`
	Title              string   `json:"title"`
	Description        string   `json:"description"`
	AcceptanceCriteria []string `json:"acceptanceCriteria"`
	Priority           scalar   `json:"priority"`
	Passes             bool     `json:"passes"`
	DependsOn          []scalar `json:"dependsOn"`
}

// spelling makes one name of "dependsOn" and "depends_on".
func spelling(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }

// fieldNamed returns the field that has the earliest of the names.
func fieldNamed(fields []member, names ...string) (member, bool) {
	for _, name := range names {
		if at := slices.IndexFunc(fields, func(m member) bool { return spelling(m.key) == name }); at >= 0 {
			return fields[at], true
		}
	}
	return member{}, false
}

// valueOf is the value of the first such field, or zero if there is none of that type.
func valueOf[T any](fields []member, names ...string) (value T) {
	var decoded T
	if field, _ := fieldNamed(fields, names...); json.Unmarshal([]byte(field.raw), &decoded) == nil {
		return decoded
	}
	return value
}

// storyLists are the names that Ralph's many variants give their list of work.
var storyLists = []string{"userstories", "stories", "tasks", "features"}

// storiesOf finds the stories among a file's fields, and the field that holds them, directly or in phases.
func storiesOf(fields []member) (holder member, stories []member) {
	if holder, found := fieldNamed(fields, storyLists...); found {
		return holder, holder.members()
	}
	holder, _ = fieldNamed(fields, "phases")
	for _, phase := range holder.members() {
		list, found := fieldNamed(phase.members(), storyLists...)
		if !found {
			return holder, nil // Its work would be skipped.
		}
		stories = append(stories, list.members()...)
	}
	return holder, stories
}

// rank orders stories: lowest priority number first, and those without one last.
func (s story) rank() float64 {
	rank, err := strconv.ParseFloat(strings.TrimLeft(string(s.Priority), "Pp"), 64)
	if err != nil {
		return math.Inf(1)
	}
	return rank
}

// member is a value in a JSON object or array, with its place in the file.
type member struct {
	key, raw string
	offset   int
}

// members lists what a valid JSON object or array holds, in order.
func (m member) members() []member {
	decoder := json.NewDecoder(strings.NewReader(m.raw))
	opening, _ := decoder.Token()
	if _, nests := opening.(json.Delim); !nests {
		return nil
	}
	var found []member
	for decoder.More() {
		var key string
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			key, _ = token.(string)
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			break
		}
		found = append(found, member{key, string(raw), m.offset + int(decoder.InputOffset()) - len(raw)})
	}
	return found
}

func readPRD(text string) (*Plan, []draft, error) {
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, nil, errorAt(strings.Count(text[:max(broken.Offset-1, 0)], "\n"), "the plan is not valid JSON: %w; correct it there", broken)
	}
	plan := &Plan{}
	var context []string
	fields := member{raw: text}.members()
	holder, stories := storiesOf(fields)
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		fields, stories = nil, fields
	}
	names := map[string]string{}
	for _, m := range fields {
		if m == holder {
			continue
		}
		var value scalar
		if json.Unmarshal([]byte(m.raw), &value) != nil {
			value = scalar(m.raw)
		} else {
			names[m.key] = squeeze(string(value))
		}
		context = append(context, fmt.Sprintf("%s: %s", m.key, value))
	}
	if len(stories) == 0 {
		return nil, nil, errors.New(`the plan has no task group; a JSON plan needs a "userStories" array with at least one story`)
	}
	plan.Title = cmp.Or(names["title"], names["name"], names["description"], names["project"])
	plan.Context = strings.Join(context, "\n")
	drafts, err := readStories(text, stories)
	return plan, drafts, err
}

func readStories(text string, members []member) ([]draft, error) {
	var drafts []draft
	ranks := map[string]float64{}
	line, counted := 0, 0
	for i, m := range members {
		line, counted = line+strings.Count(text[counted:m.offset], "\n"), m.offset
		var s story
		if err := json.Unmarshal([]byte(m.raw), &s); err != nil {
			what := "this story"
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
				what = strconv.Quote(wrong.Field)
			}
			return nil, errorAt(line, `%s has the wrong type; write a story as {"id": "US-1", "title": "...", `+
				`"acceptanceCriteria": ["..."], "priority": 1, "passes": false, "dependsOn": ["US-0"]}`, what)
		}
		d := s.draft(m, line)
		if d.Title == "" {
			return nil, errorAt(line, `this story says nothing to do; give it a "title"`)
		}
		d.ID = cmp.Or(d.label, strconv.Itoa(i+1))
		drafts, ranks[d.ID] = append(drafts, d), s.rank()
	}
	if err := repeatedID(drafts); err != nil {
		return nil, err
	}
	slices.SortStableFunc(drafts, func(a, b draft) int { return cmp.Compare(ranks[a.ID], ranks[b.ID]) })
	return drafts, nil
}

func (s story) draft(m member, line int) draft {
	d, fields := draft{Group: Group{Body: m.raw}, line: line, label: s.ID.id()}, m.members()
	if s.AcceptanceCriteria == nil {
		s.AcceptanceCriteria = valueOf[[]string](fields, "acceptancecriteria", "steps")
	}
	if s.DependsOn == nil {
		s.DependsOn = valueOf[[]scalar](fields, "dependson")
	}
	for _, step := range s.AcceptanceCriteria {
		d.Steps = append(d.Steps, squeeze(step))
	}
	description := squeeze(s.Description)
	if d.Steps == nil && description != "" {
		d.Steps = []string{description}
	}
	d.Title = cmp.Or(squeeze(s.Title), squeeze(valueOf[string](fields, "name")), description)
	if s.DependsOn != nil {
		d.needs = []need{{line: line}}
		for _, id := range s.DependsOn {
			d.needs[0].ids = append(d.needs[0].ids, id.id())
		}
	} else if named := valueOf[[]string](fields, "dependencies"); named != nil {
		// As in Markdown, these may be packages.
		d.needs = []need{{line: line, name: dependenciesField, value: cmp.Or(strings.Join(named, ", "), "none")}}
	}
	d.Ticked, d.ticks = completion(m, fields)
	return d
}

// completion reads whether a story is done, and gives the edits that make it so.
func completion(story member, fields []member) (done bool, ticks []edit) {
	mark, found := fieldNamed(fields, "passes", "complete", "completed", "done", "status")
	if !found {
		return false, []edit{{story.offset, story.offset + 1, `{"passes": true,`}}
	}
	ticked := "true"
	if spelling(mark.key) == "status" {
		ticked = `"done"`
	}
	for _, field := range fields {
		if spelling(field.key) == spelling(mark.key) {
			done = slices.Contains([]string{"true", `"done"`, `"complete"`, `"completed"`, `"passed"`}, strings.ToLower(field.raw))
			ticks = append(ticks, edit{field.offset, field.offset + len(field.raw), ticked})
		}
	}
	if done {
		return true, nil
	}
	return false, ticks
}
