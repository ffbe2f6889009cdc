// Package charset reads text files as UTF-8, and says where in them a fault lies.
//
// Make a [File] with [Find], stream it with [File.Open], check each piece with
// [FirstInvalid], and give a [Fault] its line with [File.Locate].
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/internal/files"
)

// File is a text file whose encoding is known.
type File struct {
	Path string
	// Size is in bytes as stored, without the byte order mark.
	Size int64

	mark     int64             // the length of the byte order mark
	encoding encoding.Encoding // nil for UTF-8
}

// Find settles a file's encoding: by its byte order mark, else the IANA name,
// else UTF-8. A file with no text is an error.
func Find(path, name string) (*File, error) {
	f := &File{Path: path}
	if name != "" {
		var err error
		if f.encoding, err = ianaindex.IANA.Encoding(name); err != nil || f.encoding == nil {
			return nil, diag.Errorf("unknown encoding %q", name).Hintf("use an IANA name, such as windows-1252, ISO-8859-15 or UTF-16LE")
		}
		if f.encoding == unicode.UTF8 {
			f.encoding = nil
		}
	}
	head, err := f.readHead()
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(head, "\xef\xbb\xbf"):
		f.mark, f.encoding = 3, nil
	case strings.HasPrefix(head, "\xff\xfe"):
		f.mark, f.encoding = 2, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(head, "\xfe\xff"):
		f.mark, f.encoding = 2, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if f.Size -= f.mark; f.Size == 0 {
		return nil, diag.Errorf("the file is empty")
	}
	return f, nil
}

func (f *File) readHead() (string, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return "", err
	}
	info, statErr := file.Stat()
	head, err := io.ReadAll(io.LimitReader(file, 3))
	if statErr == nil {
		f.Size = info.Size()
	}
	return string(head), errors.Join(statErr, err, file.Close())
}

// Stem is the file's name without its folder or suffix.
func (f *File) Stem() string {
	return files.Stem(filepath.Base(f.Path))
}

// Open streams the text from an offset in it. Bytes that the encoding does not
// allow come out as invalid UTF-8.
func (f *File) Open(offset int64) (io.ReadCloser, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	var text io.Reader
	if f.encoding == nil {
		text = io.NewSectionReader(file, f.mark+offset, max(f.Size-offset, 0))
	} else {
		text = transform.NewReader(bufio.NewReaderSize(io.NewSectionReader(file, f.mark, f.Size), 64<<10), newStrictDecoder(f.encoding))
		if _, err := io.CopyN(io.Discard, text, offset); err != nil && !errors.Is(err, io.EOF) {
			return nil, errors.Join(err, file.Close())
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}

// line is the line, from 1, on which an offset in the text lies. It reads the
// file again, which spares readers the counting until they have a fault to report.
func (f *File) line(offset int64) (int, error) {
	text, err := f.Open(0)
	if err != nil {
		return 0, err
	}
	lines := lineCounter{line: 1}
	_, err = io.Copy(&lines, io.LimitReader(text, offset))
	return lines.line, errors.Join(err, text.Close())
}

// A lineCounter counts LF, CRLF and CR.
type lineCounter struct {
	line    int
	afterCR bool
}

func (c *lineCounter) Write(text []byte) (int, error) {
	c.line += bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	if c.afterCR && bytes.HasPrefix(text, []byte("\n")) {
		c.line--
	}
	c.afterCR = bytes.HasSuffix(text, []byte("\r"))
	return len(text), nil
}

// FirstInvalid finds the first byte of text that is not UTF-8; -1 if none.
func FirstInvalid(text []byte) int {
	if utf8.Valid(text) {
		return -1
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}

// A strictDecoder spoils the U+FFFD that decoders put in place of bad bytes,
// which would otherwise pass for text.
type strictDecoder struct {
	transform.Transformer
	genuine []byte // U+FFFD as the encoding spells it, if it can
}

const replacement = "\uFFFD"

func newStrictDecoder(e encoding.Encoding) strictDecoder {
	genuine, _ := e.NewEncoder().Bytes([]byte(replacement)) // nil where it has no spelling
	return strictDecoder{e.NewDecoder(), bytes.TrimPrefix(genuine, []byte("\xfe\xff"))}
}

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	if n := bytes.Count(dst[:written], []byte(replacement)); n > 0 && (len(d.genuine) == 0 || n > bytes.Count(src[:read], d.genuine)) {
		dst[bytes.Index(dst, []byte(replacement))] = 0xff
	}
	return written, read, err
}
