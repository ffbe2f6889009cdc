package mail_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/gander-geo/gander/cmd/internal/mail"
	"github.com/gander-geo/gander/engine"
)

func read(stream []byte) (all []engine.Message, err error) {
	for m, err := range mail.Read(bytes.NewReader(stream)) {
		if err != nil {
			return all, err
		}
		m.Rows = bytes.Clone(m.Rows)
		all = append(all, m)
	}
	return all, nil
}

func TestMessagesSurviveAStream(t *testing.T) {
	want := []engine.Message{{Channel: 1, To: -1, Sender: 3, Number: 4, Rows: []byte("one")}, {Channel: 5, Rows: bytes.Repeat([]byte{7}, 999)}}
	var stream bytes.Buffer
	w := mail.NewWriter(&stream)
	for _, m := range append(want, engine.Message{Channel: mail.End}) {
		if err := w.Write(m); err != nil {
			t.Fatal(err)
		}
	}
	complete := stream.Len()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := read(stream.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	// A task whose feeder dies must not take what it has got for all of its rows.
	for size := range complete {
		if _, err := read(stream.Bytes()[:size]); err == nil {
			t.Errorf("a stream that was cut to %d of %d bytes was read", size, stream.Len())
		}
	}
}
