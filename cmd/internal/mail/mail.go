// Package mail reads and writes the messages between a cluster's tasks as Arrow
// streams, with a row for each message.
package mail

import (
	"cmp"
	"errors"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gander-geo/gander/engine"
)

const rowsColumn = 4

// End is the channel of the message that closes a task's input. Without it, a
// task whose feeder has died would take some of its rows for all.
const End = -1

func schema() *arrow.Schema {
	var fields []arrow.Field
	for _, name := range [rowsColumn]string{"channel", "to", "sender", "number"} {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32, Nullable: true})
	}
	return arrow.NewSchema(append(fields, arrow.Field{Name: "rows", Type: arrow.BinaryTypes.Binary, Nullable: true}), nil)
}

// Read gives the messages of a stream, up to its [End]. Each one's rows last until the next.
func Read(stream io.Reader) iter.Seq2[engine.Message, error] {
	return func(yield func(engine.Message, error) bool) {
		reader, err := ipc.NewReader(stream)
		if err == nil && !reader.Schema().Equal(schema()) {
			err = errors.New("it does not have the columns of messages")
		}
		for err == nil && reader.Next() {
			record := reader.RecordBatch()
			for row := range int(record.NumRows()) {
				number := func(column int) int32 { return record.Column(column).(*array.Int32).Value(row) }
				if number(0) == End {
					_, _ = io.Copy(io.Discard, stream) // lets the feeder finish
					return
				}
				rows := record.Column(rowsColumn).(*array.Binary).Value(row)
				if !yield(engine.Message{Channel: number(0), To: number(1), Sender: number(2), Number: number(3), Rows: rows}, nil) {
					return
				}
			}
		}
		if err == nil {
			err = cmp.Or(reader.Err(), io.ErrUnexpectedEOF)
		}
		yield(engine.Message{}, err)
	}
}

// Writer writes a stream of messages.
type Writer struct {
	stream  *ipc.Writer
	builder *array.RecordBuilder
}

// NewWriter starts a stream.
func NewWriter(to io.Writer) *Writer {
	return &Writer{ipc.NewWriter(to, ipc.WithSchema(schema())), array.NewRecordBuilder(memory.DefaultAllocator, schema())}
}

// Write writes a message, as a record of its own.
func (w *Writer) Write(m engine.Message) error {
	for column, number := range [rowsColumn]int32{m.Channel, m.To, m.Sender, m.Number} {
		w.builder.Field(column).(*array.Int32Builder).Append(number)
	}
	w.builder.Field(rowsColumn).(*array.BinaryBuilder).Append(m.Rows)
	record := w.builder.NewRecordBatch()
	defer record.Release()
	return w.stream.Write(record)
}

// Close ends the stream.
func (w *Writer) Close() error { return w.stream.Close() }
