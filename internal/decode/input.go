package decode

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"regexp"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nodefit/kubectl-nodefit/internal/paste"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// input is one stream being read.
type input struct {
	builder *snapshot.Builder
	workers *workers
	texts   *paste.Reader

	mu    sync.Mutex
	found contents
}

func newInput(ctx context.Context, b *snapshot.Builder) *input {
	return &input{builder: b, workers: startWorkers(ctx)}
}

func (in *input) note(found contents) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.found.merge(found)
}

const (
	bufferSize = 64 << 10
	sniffSize  = 4 << 10
	// maxWrappings stops a gzip file that unpacks to itself.
	maxWrappings = 4
)

// YAML may open with a brace too, but then seldom with a quoted key.
var opensJSON = regexp.MustCompile(`^\s*(\{\s*("|\}|$)|\[\s*(\{\s*("|\}|$)|\]|$))`)

// read tells the format from the first bytes, peeling off compression and encoding.
func (in *input) read(r io.Reader) error {
	for range maxWrappings {
		buffered := bufio.NewReaderSize(r, bufferSize)
		start, err := buffered.Peek(sniffSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		opens := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
		switch {
		case opens("\x1f\x8b"):
			if r, err = gzip.NewReader(buffered); err != nil {
				return err
			}
		case opens("\xef\xbb\xbf"), opens("\xff\xfe"), opens("\xfe\xff"):
			r = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
		case err != nil && len(bytes.TrimSpace(start)) == 0:
			return errEmpty
		case bytes.IndexByte(start, 0) >= 0:
			return errNoObjects
		case snapshot.OpensFile(start):
			return in.readSnapshot(buffered)
		case isText(start):
			return in.readText(buffered)
		case opensJSON.Match(start):
			return in.readJSON(buffered)
		default:
			return in.readYAML(buffered)
		}
	}
	return &Error{Cause: "is compressed too many times over", Next: "unpack it first"}
}

var statesKind = regexp.MustCompile(`(?m)(^|[\s{,])"?(apiVersion|kind|items|metadata|serverVersion)"?\s*:`)

func isText(start []byte) bool { return !statesKind.Match(start) && (!opensJSON.Match(start) || bytes.Contains(start, []byte(`"level"`))) }

func (in *input) readText(r io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(r, maxObject))
	if useful := in.texts.Read(string(text)).Useful; useful {
		in.note(contents{kubernetes: true, useful: true})
	}
	return err
}
