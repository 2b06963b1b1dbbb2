package client

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"strconv"
)

// Call makes a request and decodes the reply into result, unless that is nil.
func (c *Client) Call(ctx context.Context, r Request, result any) error {
	body, err := c.Open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	if result == nil {
		_, err = io.Copy(io.Discard, body)
	} else if err = json.UnmarshalRead(body, result, Exact); err != nil {
		err = fmt.Errorf("read the reply to %s %s%s: %w", r.Method, c.URL(), r.Path, err)
	}
	return err
}

// Exact makes decoding keep the digits of an untyped number, as a jsontext.Value, accept any text,
// and match fields in any letter case.
var Exact = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true),
	json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
		if decoder.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		number, err := decoder.ReadValue()
		*value = number.Clone()
		return err
	})))

// Embedded is the items of a HAL document, whatever the name of their list.
type Embedded[T any] struct {
	Lists map[string][]T `json:"_embedded"`
}

// Items returns the items.
func (e Embedded[T]) Items() (items []T) {
	for _, list := range e.Lists {
		items = append(items, list...)
	}
	return items
}

// List returns the items of all the pages that a request has.
func (c *Client) List[T any](ctx context.Context, r Request) (items []T, err error) {
	query := url.Values{"size": {"2000"}}
	maps.Copy(query, r.Query)
	r.Query = query
	for number := 0; ; number++ {
		var reply struct {
			Embedded[T]
			Page struct {
				TotalPages int `json:"totalPages"`
			} `json:"page"`
		}
		query.Set("page", strconv.Itoa(number))
		if err := c.Call(ctx, r, &reply); err != nil {
			return nil, err
		}
		page := reply.Items()
		if items = append(items, page...); len(page) == 0 || number+1 >= reply.Page.TotalPages {
			return items, nil
		}
	}
}
