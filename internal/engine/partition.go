package engine

import (
	"errors"

	"github.com/weir/weir/app"
)

// partitionKey follows Spring Cloud Stream: the absolute value of the key's Java hash code.
func partitionKey(expression *app.Expr, b *app.Batch, r *app.Record) (int64, error) {
	key, err := expression.Eval(b, r)
	if err != nil {
		return 0, err
	}
	if key.IsNull() {
		return 0, errors.New(expression.String() + " is null")
	}
	hash := key.HashCode()
	return int64(max(hash, -hash, 0)), nil // the lowest int32 has no opposite, and counts as 0
}
