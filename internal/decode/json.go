package decode

import (
	"io"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// readJSON reads one value after another: objects, lists and bare arrays of objects.
func (in *input) readJSON(r io.Reader) error {
	cutter := newJSONCutter(r)
	for {
		next, err := cutter.peek()
		switch {
		case err != nil:
			return err
		case next == 0:
			return nil
		case next == '[':
			err = in.readJSONItems(cutter, &list{in: in, early: metav1.TypeMeta{Kind: "List"}})
		default:
			err = in.readJSONObject(cutter)
		}
		if err != nil {
			return err
		}
	}
}

// readJSONObject streams the object's items if it has any, and otherwise gathers it.
func (in *input) readJSONObject(cutter *jsonCutter) error {
	var (
		stated metav1.TypeMeta
		items  *list
	)
	line, gathered := cutter.line(), []byte{'{'}
	err := cutter.members(func(name string) error {
		if next, _ := cutter.peek(); name == "items" && next == '[' && items == nil && (stated.Kind == "" || isList(stated)) {
			items = &list{in: in}
			if stated.APIVersion != "" { // without it, another project's kind could pass for ours
				items.early = stated
			}
			return in.readJSONItems(cutter, items)
		}
		value, err := cutter.value()
		if err != nil {
			return err
		}
		noteType(&stated, name, value)
		if len(gathered) > 1 {
			gathered = append(gathered, ',')
		}
		gathered, _ = jsontext.AppendQuote(gathered, name) // invalid UTF-8 is replaced
		if gathered = append(append(gathered, ':'), value...); len(gathered) > maxObject {
			return unreadable(line, errTooLarge)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case items != nil:
		return items.end(stated)
	}
	return in.workers.submit(append(gathered, '}'), func(data []byte) error { return in.document(data, line, metav1.TypeMeta{}, 0) })
}

func (in *input) readJSONItems(cutter *jsonCutter, items *list) error {
	return cutter.elements(func(item []byte, line int) error {
		return in.workers.submit(item, func(data []byte) error { return items.item(data, line) })
	})
}
