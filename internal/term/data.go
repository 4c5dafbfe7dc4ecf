package term

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"
)

// WriteJSON writes a document for programs, which a terminal can also show safely.
// Nil lists and maps come out empty, never null.
func WriteJSON[T any](w io.Writer, document T) error {
	text, err := encode(document, func(r rune) (escape string) {
		for _, unit := range utf16.Encode([]rune{r}) {
			escape += fmt.Sprintf(`\u%04x`, unit)
		}
		return escape
	})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}

// WriteYAML writes the same fields as WriteJSON, as safely.
func WriteYAML[T any](w io.Writer, document T) error {
	// The YAML library prints format characters raw and rejects surrogate pairs. So each
	// crosses it as DEL and a number, which it must quote, and then becomes a proper escape.
	text, err := encode(document, func(r rune) string { return fmt.Sprintf(`\u007f%08x`, r) })
	if err != nil {
		return err
	}
	converted, err := yaml.JSONToYAML([]byte(text))
	if err != nil {
		return err
	}
	_, err = w.Write(disguised.ReplaceAll(converted, []byte(`\U$1`)))
	return err
}

var disguised = regexp.MustCompile(`\\x7F(00[0-9a-f]{6})`)

// encode gives JSON in which escape spells the unprintable characters from DEL up.
func encode[T any](document T, escape func(rune) string) (string, error) {
	text, err := json.Marshal(document, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	var safe strings.Builder
	for _, r := range string(text) + "\n" {
		if r == '\n' || !unprintable(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(escape(r))
		}
	}
	return safe.String(), err
}
