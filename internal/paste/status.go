package paste

import (
	"regexp"
	"strings"

	"github.com/nodefit/kubectl-nodefit/internal/message"
)

var statusLine = regexp.MustCompile(`^\s*(?:- |[\w -]{1,32}\s*:)|^\s{6}`)

// statusText reads Cluster Autoscaler's status, alone or as describe shows its ConfigMap.
func (s *scanner) statusText() bool {
	first := s.lines[s.at]
	stamp := strings.HasPrefix(fold(first), "time:") && s.at+1 < len(s.lines) && message.IsStatus(s.lines[s.at+1])
	if !stamp && (!message.IsStatus(first) || !statusLine.MatchString(first) && !strings.Contains(fold(first), "statusat")) {
		return false
	}
	indent := len(first) - len(strings.TrimLeft(first, " "))
	text := []string{first[indent:]}
	for s.at++; s.at < len(s.lines); s.at++ {
		line := s.lines[s.at]
		key, _ := field(line)
		outdented := len(line)-len(strings.TrimLeft(line, " ")) < indent && indent > 1
		if strings.TrimSpace(line) != "" && (!statusLine.MatchString(line) && !message.IsStatus(line) && message.ParseHalt(line) == "" || key == "events" || outdented) {
			break
		}
		text = append(text, strings.TrimPrefix(line, first[:indent]))
	}
	s.status = strings.Join(text, "\n")
	return true
}
