package process

import (
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

// contentTypeOf returns the content type of payload, which holds result, or nil if the one in h is still true.
func contentTypeOf(result app.Value, payload []byte, h *app.Headers) any {
	switch result.Type() {
	case "string", "char":
		return contentTypeOfText(payload, h)
	case "bytes":
		if h.Textual() {
			return appkit.Binary
		}
		return nil
	}
	return appkit.JSON
}

// contentTypeOfText lets text keep a JSON type if it opens as JSON does, since people build JSON by concatenation.
func contentTypeOfText(text []byte, h *app.Headers) any {
	if !h.Textual() {
		return appkit.Text
	}
	header, _ := h.Get(app.ContentType)
	current, _ := header.(string)
	if strings.Contains(current, "json") && (len(text) == 0 || strings.IndexByte(`{["`, text[0]) < 0) {
		return appkit.Text
	}
	return nil
}
