package lookup

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// CacheDir is the folder for answers in the user's cache; empty if there is none.
func CacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gander", "http_lookup")
}

// An answer is a response's status and, if that is 2xx, its body.
type answer struct {
	status int
	body   []byte
}

// A key is the hash of a request. One half names the answer's file, and the other
// encrypts it: a body often quotes its URL, and any API key in that.
type key [sha512.Size]byte

func newKey(url string, headers map[string]string) key {
	return sha512.Sum512(fmt.Appendf(nil, "%q %q", url, headers)) // fmt sorts a map
}

func (k key) cipher() cipher.AEAD {
	// Neither fails with a key of 32 bytes.
	block, _ := aes.NewCipher(k[len(k)/2:])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// A store is a folder with a file for each answer, which any number of
// goroutines and processes may share. A file's text is the time, the status and the body.
type store struct {
	dir       string // empty for a store that takes nothing
	notBefore time.Time
}

const timeBytes, statusBytes = 8, 2

func (s store) path(k key) string {
	name := hex.EncodeToString(k[:len(k)/2])
	return filepath.Join(s.dir, name[:2], name[2:])
}

// get takes a file that is damaged or too old for a missing one.
func (s store) get(k key) (a answer, found bool) {
	if s.dir == "" {
		return a, false
	}
	text, err := os.ReadFile(s.path(k))
	if err == nil {
		text, err = k.cipher().Open(text[:0], nil, text, nil)
	}
	if err != nil || len(text) < timeBytes+statusBytes || time.Unix(0, int64(binary.BigEndian.Uint64(text))).Before(s.notBefore) {
		return a, false
	}
	return answer{int(binary.BigEndian.Uint16(text[timeBytes:])), text[timeBytes+statusBytes:]}, true
}

func (s store) put(k key, a answer) error {
	if s.dir == "" {
		return errors.ErrUnsupported
	}
	path := s.path(k)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-") // only its owner may read it
	if err != nil {
		return err
	}
	text := binary.BigEndian.AppendUint64(nil, uint64(time.Now().UnixNano()))
	text = append(binary.BigEndian.AppendUint16(text, uint16(a.status)), a.body...)
	_, err = file.Write(k.cipher().Seal(nil, nil, text, nil))
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
