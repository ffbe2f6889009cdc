package engine

import (
	"errors"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/secret"
)

// Mask hides the passwords and keys of any URLs in a text.
func Mask(text string) string { return secret.Mask(text) }

// MaskFile is the text of a pipeline file, valid or not, with its secrets hidden.
func MaskFile(text []byte) string { return secretsOf(text).Mask(string(text)) }

// Mask hides the run's secrets in a text, for a log or history: passwords, keys
// in URLs, header values and whatever came from the environment. The run's own
// errors, warnings and report are masked already.
func (r *Report) Mask(text string) string {
	if r.secrets == nil {
		return secret.Mask(text)
	}
	return r.secrets.Mask(text)
}

func secretsOf(file []byte) *secret.Set {
	secrets := &secret.Set{}
	secrets.AddFile(file)
	return secrets
}

// asDiagnostics gives every failure one form, with no secrets. Its cause stays within reach of errors.Is.
func asDiagnostics(err error, secrets *secret.Set) error {
	if err == nil {
		return nil
	}
	list, ok := errors.AsType[Diagnostics](err)
	if !ok {
		list = Diagnostics{diag.From(err)}
	}
	masked := make(Diagnostics, len(list))
	for i, d := range list {
		masked[i] = secrets.MaskDiagnostic(d)
	}
	return masked
}
