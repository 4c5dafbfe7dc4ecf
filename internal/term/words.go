package term

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/util/duration"
)

// Count gives "1 pod" or "3 pods".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Agree picks the word that agrees with a count of n.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List names the first few items and counts the rest.
func List(items []string, most int) string {
	switch n := len(items); {
	case n == 0:
		return ""
	case n == 1:
		return items[0]
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), n-most)
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// Age words a duration in its largest useful unit.
func Age(d time.Duration) string {
	if d >= 2*time.Minute {
		d = d.Truncate(time.Minute)
	}
	return duration.HumanDuration(max(d, 0))
}

// Shorten cuts s to about the given number of characters.
func Shorten(s string, most int) string {
	runes := []rune(s)
	if len(runes) <= most {
		return s
	}
	return string(runes[:most-3]) + "..."
}

var opaqueID = regexp.MustCompile(`\b([0-9a-f]{8})[0-9a-f]{32,}|([\w-]{8})[\w-]{92,}`)

// Quoted shows a component's message. A long one loses its ids and then its middle, as an error ends with its cause.
func Quoted(message string) string {
	const most, head = 300, 120
	if message = strings.TrimSpace(message); len(message) > most {
		message = opaqueID.ReplaceAllString(message, "$1$2...")
	}
	if runes := []rune(message); len(runes) > most {
		message = string(runes[:head]) + " ... " + string(runes[len(runes)-(most-head-len(" ... ")):])
	}
	return `"` + message + `"`
}

// Sentence capitalises s.
func Sentence(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// Nearest returns the candidate that takes the fewest edits to reach from word.
func Nearest(word string, candidates []string) string {
	best, fewest := "", -1
	for _, candidate := range candidates {
		edits := levenshtein.ComputeDistance(word, candidate)
		if word != "" && strings.HasPrefix(candidate, word) {
			edits = min(edits, 1)
		}
		if fewest < 0 || edits < fewest || edits == fewest && candidate < best {
			best, fewest = candidate, edits
		}
	}
	return best
}

// Typo reports whether two different words differ only by case or a slip of
// the hand. Words that differ in one digit or a final letter, such as two
// zones, are different on purpose.
func Typo(a, b string) bool {
	if a == b {
		return false
	}
	if strings.EqualFold(a, b) {
		return true
	}
	shorter := min(len(a), len(b))
	if shorter < 3 || withoutDigits(a) == withoutDigits(b) || len(a) == len(b) && a[:len(a)-1] == b[:len(b)-1] {
		return false
	}
	edits := levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
	return edits == 1 && max(len(a), len(b)) > 3 || edits == 2 && (shorter >= 6 || swapped(a, b))
}

// swapped reports whether two neighbouring letters have changed places.
func swapped(a, b string) bool {
	for i := range min(len(a), len(b)) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

func withoutDigits(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, s)
}
