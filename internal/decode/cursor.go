package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

// cursor walks a text by lines, and can look some way ahead.
type cursor struct {
	source *bufio.Reader
	// line is the number of the line that comes next.
	line int
	long []byte
}

const windowSize = bufferSize / 2

func newCursor(r *bufio.Reader) *cursor {
	return &cursor{source: bufio.NewReaderSize(&tidier{source: r}, bufferSize), line: 1}
}

// window is valid until the cursor moves. It is shorter than windowSize only at the end, or before a fault that next reports.
func (c *cursor) window() []byte {
	window, _ := c.source.Peek(windowSize)
	return window
}

// skip passes over a part of the window.
func (c *cursor) skip(part []byte) {
	c.line += countLines(part)
	_, _ = c.source.Discard(len(part)) // it is buffered
}

// next returns a line without its end, valid until the cursor moves, or io.EOF.
func (c *cursor) next() ([]byte, error) {
	line, err := c.source.ReadSlice('\n')
	for c.long = c.long[:0]; errors.Is(err, bufio.ErrBufferFull); {
		if c.long = append(c.long, line...); len(c.long) > maxObject {
			return nil, unreadable(c.line, errTooLarge)
		}
		line, err = c.source.ReadSlice('\n')
	}
	if len(c.long) > 0 {
		line = append(c.long, line...)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, unreadable(c.line, err)
	case len(line) == 0:
		return nil, io.EOF
	}
	c.line++
	return bytes.TrimSuffix(line, []byte{'\n'}), nil
}

func firstLine(text []byte) (line, rest []byte) {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end], text[end+1:]
	}
	return text, nil
}

func margin(line []byte) []byte {
	end := 0
	for end < len(line) && (line[end] == ' ' || line[end] == '\t') {
		end++
	}
	return line[:end]
}

// tidier undoes what terminals and editors do to a stream: colour codes, other
// line ends, no-break spaces and the byte-order marks of joined files.
type tidier struct {
	source *bufio.Reader
	// err is kept, since a look ahead must not use it up.
	err error
}

const longestEscape = 64

var escape = regexp.MustCompile(`^\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\a\n]*\a|\([A-Z]|[=>])?`)

func (t *tidier) Read(p []byte) (int, error) {
	if t.err == nil {
		_, t.err = t.source.Peek(2 * longestEscape)
	}
	text, _ := t.source.Peek(t.source.Buffered())
	if len(text) == 0 {
		return 0, t.err
	}
	end := len(text)
	if t.err == nil { // leave a sequence that may be cut in two
		end -= longestEscape
	}
	end = min(end, len(p))
	read, written := end, copy(p, text[:end])
	if holdsAny(text[:end], "\x00\x1b\r\xc2\xef") {
		read, written = tidy(p, text, end)
	}
	_, _ = t.source.Discard(read) // it is buffered
	return written, nil
}

func holdsAny(text []byte, set string) bool {
	for i := range len(set) {
		if bytes.IndexByte(text, set[i]) >= 0 {
			return true
		}
	}
	return false
}

// tidy converts the sequences that start before end.
func tidy(out, text []byte, end int) (read, written int) {
	for read < end {
		c, rest := text[read], text[read:]
		switch {
		case c == 0x1b:
			read += len(escape.Find(rest[:min(len(rest), longestEscape)]))
			continue
		case c == 0xef && bytes.HasPrefix(rest, []byte("\ufeff")):
			read += len("\ufeff")
			continue
		case c == 0, c == '\r' && (bytes.HasPrefix(rest, []byte("\r\n")) || bytes.HasPrefix(rest, []byte("\r\r\n"))):
			read++
			continue
		case c == '\r':
			c = '\n'
		case c == 0xc2 && bytes.HasPrefix(rest, []byte("\u00a0")):
			c, read = ' ', read+1
		}
		out[written] = c
		read, written = read+1, written+1
	}
	return read, written
}

// lender hands out a cursor's bytes, but moves it only once they are known to be used.
type lender struct {
	*cursor
	lent []byte
}

func (l *lender) Read(p []byte) (int, error) {
	l.skip(l.lent)
	_, err := l.source.Peek(1)
	l.lent, _ = l.source.Peek(min(len(p), l.source.Buffered()))
	return copy(p, l.lent), err
}
