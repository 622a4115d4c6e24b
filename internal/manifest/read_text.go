package manifest

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns the content of a file in UTF-8, with "\n" for each line end and no byte order mark.
func Text(name string, in io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	if err != nil {
		return nil, inFile(name, err)
	}
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, MaxFileSize>>20)
	}
	// Files that were joined keep a byte order mark where each began.
	for _, lineEnd := range []string{"\r\n", "\r", "\n\ufeff"} {
		if bytes.Contains(text, []byte(lineEnd)) {
			text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
		}
	}
	if !utf8.Valid(text) {
		_, valid, _ := transform.Bytes(encoding.UTF8Validator, text)
		return nil, inFile(name, errorAt(1+lineEnds(text[:valid]), "the byte 0x%02X is not UTF-8; save the file as UTF-8", text[valid]))
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, inFile(name, errorAt(1+lineEnds(text[:at]), "a zero byte is not text; save the file as UTF-8"))
	}
	return text, nil
}

func lineEnds(text []byte) int { return bytes.Count(text, []byte("\n")) }
