package browser

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // The formats that are kept.
	_ "image/png"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
	"git-dex/ralph/plan"
)

const (
	maxPerCall = 20
	maxPerRun  = 200
	maxBytes   = 5 << 20
	maxPixels  = 40_000_000
	// collectTime bounds the wait for a workspace that has stopped answering.
	collectTime = time.Minute
	folder      = "screenshots"
)

// Screenshots lists the files that a run has kept, in the order of its calls.
func Screenshots(runDir string) []string {
	var paths []string
	entries, _ := os.ReadDir(filepath.Join(runDir, folder))
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(runDir, folder, entry.Name()))
		}
	}
	return paths
}

// collect keeps a call's screenshots and removes its session, however the call ended. A failure costs no answer.
func (b *Browser) collect(ctx context.Context, site agent.Site, call event.Call, session string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), collectTime)
	defer cancel()
	// Headers and padding take far less than the room of one more file.
	archive, count := &bounded{room: (maxPerCall + 1) * maxBytes}, &bounded{room: 4 << 10}
	code, err := site.Run(ctx, place.Command{
		Argv: []string{"sh", "-c", collectScript, "git-dex", session, strconv.Itoa(maxPerCall), strconv.Itoa(maxBytes)}, Stdout: archive, Stderr: count,
	})
	if err == nil && code != 0 {
		err = fmt.Errorf("tar in the workspace exited with %d", code)
	}
	unsent, _ := strconv.Atoi(strings.TrimSpace(string(count.content)))
	refused, keepErr := b.keepAll(call, bytes.NewReader(archive.content))
	warn := func(format string, args ...any) {
		b.emit(event.Event{Kind: event.Warning, Task: call.Task, Text: fmt.Sprintf(format, args...)})
	}
	if err := cmp.Or(err, keepErr); err != nil {
		warn("screenshots may be missing: %v", err)
	} else if left := unsent + refused; left > 0 {
		warn("%d of the screenshots were not kept: the limits are %d a call and %d a run, each a PNG or JPEG file of up to %d MiB and %d megapixels",
			left, maxPerCall, maxPerRun, maxBytes>>20, maxPixels/1_000_000)
	}
}

// keepAll trusts nothing about the archive, which comes from where the agent ran.
func (b *Browser) keepAll(call event.Call, archive io.Reader) (refused int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for files, number := tar.NewReader(archive), 1; ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return refused, nil
		} else if err != nil {
			return refused, err
		}
		if header.Typeflag != tar.TypeReg || header.Size > maxBytes || number > maxPerCall || b.kept >= maxPerRun {
			refused++
			continue
		}
		content, err := io.ReadAll(files)
		if err != nil {
			return refused, err
		}
		size, format, ok := inspect(content)
		if !ok {
			refused++
			continue
		}
		title := plan.Slug(strings.TrimSuffix(path.Base(header.Name), path.Ext(header.Name)))
		name := fmt.Sprintf("%03d-%02d-%s.%s", call.ID, number, cmp.Or(title, "screenshot"), format)
		dir := filepath.Join(b.runDir, folder)
		if err := cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), content, 0o600)); err != nil {
			return refused, err
		}
		number++
		b.kept++
		b.emit(event.Event{Kind: event.Screenshot, Task: call.Task, Call: &call, Image: &event.Image{Name: name, Width: size.Width, Height: size.Height}})
	}
}

// inspect accepts only an image that decodes in full.
func inspect(content []byte) (size image.Config, format string, ok bool) {
	size, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil || format != "png" && format != "jpeg" || int64(size.Width)*int64(size.Height) > maxPixels {
		return size, format, false
	}
	_, _, err = image.Decode(bytes.NewReader(content))
	return size, format, err == nil
}

// bounded keeps the start of what is written to it.
type bounded struct {
	content []byte
	room    int
}

func (b *bounded) Write(p []byte) (int, error) {
	b.content = append(b.content, p[:min(len(p), b.room-len(b.content))]...)
	return len(p), nil
}
