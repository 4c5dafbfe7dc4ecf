package term

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"

	"sigs.k8s.io/yaml"
)

// WriteJSON writes a document for programs, which a terminal can also show safely.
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
	var text, safe strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return "", err
	}
	// The encoder has spelt the two separators itself.
	for _, r := range strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029").Replace(text.String()) {
		if r == '\n' || !unprintable(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(escape(r))
		}
	}
	return safe.String(), nil
}
