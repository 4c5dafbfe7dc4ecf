package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/nodefit/kubectl-nodefit/internal/term"
)

const (
	// A read that ends within quietTime shows no progress at all.
	quietTime  = time.Second
	redrawTime = 200 * time.Millisecond
	eraseLine  = "\r\x1b[K"
)

// progress keeps one line of a terminal up to date during a long read.
type progress struct {
	mu    sync.Mutex
	out   io.Writer
	next  time.Time
	drawn bool
}

func startProgress(out io.Writer) *progress {
	if !takesEscapes(out) {
		out = io.Discard
	}
	return &progress{out: out, next: time.Now().Add(quietTime)}
}

func (p *progress) show(objects int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); now.After(p.next) {
		p.next, p.drawn = now.Add(redrawTime), true
		_, _ = fmt.Fprint(p.out, eraseLine+"Reading the cluster: "+term.Count(objects, "object"))
	}
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		_, _ = fmt.Fprint(p.out, eraseLine)
	}
}
