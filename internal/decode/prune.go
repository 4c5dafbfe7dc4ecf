package decode

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// pruning says which fields of a protobuf message are unread, by field number.
// A nil pruning keeps the whole message.
type pruning []fieldPruning

type fieldPruning struct {
	drop   bool
	within pruning
}

var prunings sync.Map // by reflect.Type

// pruningOf takes the field numbers from the struct tags, so that they cannot go stale.
func pruningOf(t reflect.Type) pruning {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	if known, ok := prunings.Load(t); ok {
		return known.(pruning)
	}
	var p pruning
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("protobuf"), ",")
		if len(tag) < 2 {
			continue
		}
		rule := fieldPruning{drop: slices.ContainsFunc(unread, func(u unreadType) bool { return u.field == field.Type })}
		if !rule.drop {
			rule.within = pruningOf(field.Type)
		}
		if number, err := strconv.Atoi(tag[1]); err == nil && (rule.drop || rule.within != nil) {
			p = append(p, make(pruning, max(0, number+1-len(p)))...)
			p[number] = rule
		}
	}
	prunings.Store(t, p)
	return p
}

// apply appends the message to out, less its unread fields.
func (p pruning) apply(out, message []byte) ([]byte, error) {
	for len(message) > 0 {
		number, wireType, tagSize := protowire.ConsumeTag(message)
		if tagSize < 0 {
			return out, protowire.ParseError(tagSize)
		}
		valueSize := protowire.ConsumeFieldValue(number, wireType, message[tagSize:])
		if valueSize < 0 {
			return out, protowire.ParseError(valueSize)
		}
		field := message[:tagSize+valueSize]
		message = message[len(field):]
		var rule fieldPruning
		if int(number) < len(p) && wireType == protowire.BytesType {
			rule = p[number]
		}
		switch {
		case rule.drop:
		case rule.within == nil:
			out = append(out, field...)
		default:
			inner, _ := protowire.ConsumeBytes(field[tagSize:])
			lengthAt := len(out) + tagSize
			out = append(out, field[:len(field)-len(inner)]...)
			innerAt := len(out)
			var err error
			if out, err = rule.within.apply(out, inner); err != nil {
				return out, err
			}
			putPaddedVarint(out[lengthAt:innerAt], len(out)-innerAt)
		}
	}
	return out, nil
}

// putPaddedVarint fills the room that a larger length took, so that nothing has to move.
func putPaddedVarint(room []byte, value int) {
	for i := range room {
		room[i] = byte(value&0x7f) | 0x80
		value >>= 7
	}
	room[len(room)-1] &= 0x7f
}
