package paste

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nodefit/kubectl-nodefit/internal/message"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// An event is a snapshot's, before its ages are turned into times.
type event struct {
	// about is shared by the events of a table, so that a name found in one serves all.
	about           *snapshot.Ref
	reason, message string
	source, host    string
	// first and last are ages, and unknown where the text gives none.
	first, last time.Duration
}

const (
	unknown = time.Duration(-1)

	age     = `(?:<unknown>|<invalid>|(?:\d+ ?[ydhms]){1,3})`
	repeats = `(?:\s*\(\s*x\s*\d+\s*over\s*(` + age + `)\s*\))?`
)

var (
	// Describe puts the age after the reason, and get events before the type.
	eventLine  = regexp.MustCompile(`(?i)^[\s|*-]*(?:([a-z0-9-]+)\s+)??(?:(` + age + `)` + repeats + `\s+)?(?:normal|warning)[\s|]+([a-z][a-z-]+)[\s|]+(?:(` + age + `)` + repeats + `(?:[\s|]+|$))?(.*)$`)
	objectCell = regexp.MustCompile(`(?i)^([a-z]+)(?:\.[a-z0-9.]+)?/([a-z0-9][\w.:-]*)\s+(?:spec\.\S+\s+)?`)
	sourceCell = regexp.MustCompile(`(?i)^([\w./-]*(?:scheduler|kubelet|autoscaler|karpenter|controller|volcano|yunikorn|aws-node|provisioner|\.csi\.)[\w./-]*)(?:\s*,\s*([\w.-]+))?[\s|]+`)
	klogEvent  = regexp.MustCompile(`(?i)Event\(v1\.ObjectReference\{\s*Kind:\s*"(\w+)",\s*Namespace:\s*"([^"]*)",\s*Name:\s*"([^"]*)".*?reason:\s*'(\w+)'\s*(.*)`)
	agePart    = regexp.MustCompile(`(?i)(\d+) ?([ydhms])`)
	logLead    = regexp.MustCompile(`(?i)^\s*(?:\[\S+\]\s*)?(?:[IWEF]\d{4}\s+\d\d:|\d{4}-\d\d-\d\d[T ]\d\d:|\{\s*")`)
)

func parseAge(text string) time.Duration {
	units := map[string]time.Duration{"y": 365 * 24 * time.Hour, "d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
	total := unknown
	for _, part := range agePart.FindAllStringSubmatch(text, 3) {
		unit := units[strings.ToLower(part[2])]
		count, _ := strconv.ParseInt(part[1], 10, 32) // too many digits give the largest value
		total = max(total, 0) + time.Duration(min(count, int64(50*units["y"]/unit)))*unit
	}
	return total
}

// eventHeader starts a table. One that follows no describe is about an object of its own.
func (s *scanner) eventHeader(line string) bool {
	folded := strings.Trim(fold(line), "|-")
	if folded != "events:" && !strings.HasPrefix(folded, "typereason") && !strings.Contains(folded, "lastseentype") && folded != "" {
		return false
	}
	if s.at++; folded == "events:" && s.about != nil && slices.ContainsFunc(s.events[max(len(s.events)-1, 0):], func(e *event) bool { return e.about == s.about }) {
		s.about = nil
	}
	return true
}

func startsRecord(line string) bool {
	return logLead.MatchString(line) || parseEvent(line) != nil || message.FindQuoted(line) != nil
}

// record reads an event, a line of a log or a message, with the lines that it was wrapped onto.
func (s *scanner) record() bool {
	first := s.lines[s.at]
	if !startsRecord(first) && message.LogComponent(first) == "" {
		return false
	}
	line := s.unwrapped()
	switch e, m := parseEvent(line), klogEvent.FindStringSubmatch(line); {
	case e != nil:
		s.add(e)
	case m != nil:
		s.ReadLog(line)
		s.add(&event{about: &snapshot.Ref{Kind: m[1], Namespace: m[2], Name: m[3]}, reason: m[4], message: m[5], first: unknown, last: unknown})
	case (logLead.MatchString(line) || !message.Commonplace(line)) && s.ReadLog(line):
	default:
		if quoted := message.FindQuoted(line); quoted != nil {
			s.add(&event{reason: quoted.Reason, message: quoted.Text, first: unknown, last: unknown})
		}
	}
	return true
}

// unwrapped consumes a line and its continuations.
func (s *scanner) unwrapped() string {
	var whole strings.Builder
	last := s.lines[s.at]
	whole.WriteString(last)
	for s.at++; s.at < len(s.lines) && s.continues(last, s.lines[s.at]); s.at++ {
		if utf8.RuneCountInString(last) != s.width {
			whole.WriteByte(' ')
		}
		last = s.lines[s.at]
		whole.WriteString(last)
	}
	return strings.Join(strings.Fields(whole.String()), " ")
}

// continues tells the rest of a wrapped line from what follows it, prose above all.
func (s *scanner) continues(last, next string) bool {
	const shortestWrapped = 40
	start := strings.TrimSpace(next)
	trimmed := strings.TrimSpace(last)
	switch first, _ := utf8.DecodeRuneInString(start); {
	case start == "" || logLead.MatchString(next) || parseEvent(next) != nil || command.MatchString(start) || opensDescribe(s.lines[s.at:]) || fold(start) == "events:":
		return false
	case utf8.RuneCountInString(last) == s.width:
		return !strings.HasSuffix(trimmed, ".") || message.FindQuoted(next) == nil
	case strings.HasSuffix(trimmed, ":") || strings.HasSuffix(trimmed, ",") || parseEvent(last) != nil && parseEvent(last).message == "":
		return true
	case len(trimmed) < shortestWrapped || first > unicode.MaxASCII || strings.HasSuffix(trimmed, "}") && logLead.MatchString(last):
		return false
	case message.FindQuoted(next) != nil || message.LogComponent(next) != "":
		return unicode.IsLower(first) && !strings.HasSuffix(trimmed, ".") && !strings.HasPrefix(start, "pod ") || message.ContinuesScheduling(start)
	}
	return !strings.HasSuffix(trimmed, ".") || message.ContinuesScheduling(start)
}

func parseEvent(line string) *event {
	m := eventLine.FindStringSubmatch(line)
	if m == nil {
		return nil
	}
	e := &event{reason: m[4], last: parseAge(m[2] + m[5]), first: parseAge(m[3] + m[6])}
	rest := m[7] + " "
	if object := objectCell.FindStringSubmatch(rest); object != nil && kindOf(object[1]) != "" {
		e.about, rest = &snapshot.Ref{Kind: object[1], Namespace: m[1], Name: object[2]}, rest[len(object[0]):]
	}
	if source := sourceCell.FindStringSubmatch(rest); source != nil {
		e.source, e.host, rest = strings.ToLower(source[1]), strings.ToLower(source[2]), rest[len(source[0]):]
	}
	// Prose may start with "Warning" too.
	if m[2]+m[5] == "" && e.about == nil && e.source == "" && canonicalReason(e.reason) == "" || m[1] != "" && e.about == nil && m[2] == "" && canonicalReason(e.reason) == "" {
		return nil
	}
	if e.message = strings.Trim(rest, " |"); e.first == unknown {
		e.first = e.last
	}
	return e
}

// progress are reasons that no rule reads, but that show a failure to be over.
var progress = []string{"Pulled", "Created"}

func canonicalReason(reason string) string {
	for _, known := range slices.Concat(snapshot.EventReasons, progress) {
		if strings.EqualFold(known, reason) {
			return known
		}
	}
	return ""
}

func kindOf(word string) string {
	for _, kind := range snapshot.Kinds {
		if strings.EqualFold(kind.Kind, word) {
			return kind.Kind
		}
	}
	if slices.Contains([]string{"horizontalpodautoscaler", "ingress", "endpoints", "endpointslice"}, strings.ToLower(word)) {
		return word
	}
	return ""
}

// add keeps an event of a reason that is read, and gives it an object if it names none.
func (s *scanner) add(e *event) {
	if e.reason = canonicalReason(e.reason); e.reason == "" {
		return
	}
	if message.FromKarpenter(e.message) {
		e.source = string(snapshot.Karpenter)
	}
	switch kind := message.KindOfEvent(e.reason); {
	case e.about != nil:
		e.about = &snapshot.Ref{Kind: kindOf(e.about.Kind), Namespace: strings.ToLower(cmp.Or(e.about.Namespace, s.namespace)), Name: strings.ToLower(e.about.Name)}
	case s.about != nil && (s.about.Kind == kind || s.about.Name != snapshot.Unnamed && s.about.Kind != "Pod"):
		e.about = s.about
	case kind == "Pod":
		if s.about = (&snapshot.Ref{Kind: kind, Namespace: s.namespace, Name: snapshot.Unnamed}); s.unnamed > 0 {
			s.about.Namespace = fmt.Sprintf("(table %d)", s.unnamed+1)
		}
		e.about, s.unnamed = s.about, s.unnamed+1
	default:
		e.about = &snapshot.Ref{Kind: kind, Namespace: s.namespace, Name: snapshot.Unnamed}
	}
	if namespace, name, _ := message.ParseAssigned(e.message); e.reason == "Scheduled" && name != "" && (e.about.Name == snapshot.Unnamed || e.about.Namespace == "") {
		e.about.Namespace, e.about.Name = strings.ToLower(namespace), strings.ToLower(name)
	}
	s.events = append(s.events, e)
}
