package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

// handler returns an error only if it has written nothing.
type handler func(http.ResponseWriter, *http.Request) error

func (handle handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := handle(w, r)
	if err == nil {
		return
	}
	status := http.StatusInternalServerError
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	} else if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status, err = http.StatusRequestEntityTooLarge, errors.New("the body is larger than 1 MiB; put long text in a file of the repository, and name that")
	} else if _, ok := errors.AsType[gitx.UsageError](err); ok {
		status = http.StatusBadRequest
	}
	_ = reply(w, status, map[string]string{"error": err.Error()})
}

// encode gives one line, without its end, that is safe to print on a terminal.
func encode[T any](value T) ([]byte, error) {
	var line bytes.Buffer
	err := event.NewEncoder(&line).Encode(value)
	return bytes.TrimSuffix(line.Bytes(), []byte("\n")), err
}

func reply[T any](w http.ResponseWriter, status int, value T) error {
	body, err := encode(value)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(append(body, '\n')) // A client that has gone needs no reply.
	}
	return err
}

// withEngine answers with what ask finds in an engine of its own.
func withEngine[T any](ask func(*http.Request, *ralph.Engine) (T, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		e, err := ralph.Open(r.Context(), ralph.Options{Dir: ".", Command: "serve"})
		if err != nil {
			return err
		}
		defer e.Close()
		value, err := ask(r, e)
		if err != nil {
			return err
		}
		return reply(w, http.StatusOK, value)
	}
}

// decode reads a JSON body whatever its stated type, as curl's default is another. An empty body is {}.
func decode[T any](r *http.Request) (value T, err error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return value, err
	}
	text, err := config.ReadText(bytes.NewReader(raw), "the body")
	if err != nil || strings.TrimSpace(text) == "" {
		return value, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("unexpected %s at /%s", wrong.Value, wrong.Field)
	} else if err == nil && strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		err = errors.New("text follows the object")
	}
	if err != nil {
		return value, gitx.Usagef("the body is not the JSON that this route takes (%s); see GET /api/openapi.yaml", strings.TrimPrefix(err.Error(), "json: "))
	}
	return value, nil
}

const defaultLimit, maxLimit = 50, 1000

func limitOf(r *http.Request) (int, error) {
	given := r.URL.Query().Get("limit")
	if given == "" {
		return defaultLimit, nil
	}
	limit, err := strconv.Atoi(given)
	if err != nil || limit < 1 || limit > maxLimit {
		return 0, gitx.Usagef("limit is %q; give a number from 1 to %d", given, maxLimit)
	}
	return limit, nil
}
