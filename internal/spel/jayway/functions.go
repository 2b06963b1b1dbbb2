package jayway

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/weir/weir/internal/format/jsonscan"
)

// A function appends its result for one value.
type function func(dst, raw []byte, argument int) ([]byte, error)

var functions = map[string]function{
	"length": length,
	"size":   length,
	"keys":   keys,
	"index":  index,
	"first":  index,
	"last":   func(dst, raw []byte, _ int) ([]byte, error) { return index(dst, raw, -1) },
	"min":    aggregate(slices.Min),
	"max":    aggregate(slices.Max),
	"sum":    aggregate(sum),
	"avg":    aggregate(mean),
	"stddev": aggregate(func(numbers []float64) float64 {
		centre := mean(numbers)
		for i, n := range numbers {
			numbers[i] = (n - centre) * (n - centre)
		}
		return math.Sqrt(mean(numbers))
	}),
}

// apply gives the path's function what the path found. As in Jayway, a deep scan's finds count as one array, while
// length() and keys() after a wildcard or a filter give a result for each find.
func (p *Path) apply(dst []byte, found [][]byte) ([]byte, error) {
	call := functions[p.function]
	deep := slices.ContainsFunc(p.steps, func(s step) bool { return s.deep })
	counts := p.function == "length" || p.function == "size"
	switch {
	case p.definite(), deep && counts && len(found) == 1 && found[0][0] == '[':
		return call(dst, found[0], p.argument)
	case deep || !counts && p.function != "keys":
		return call(dst, appendArray(nil, found), p.argument)
	}
	for i, raw := range found {
		found[i], _ = call(nil, raw, 0) // neither function can fail
	}
	return appendArray(dst, found), nil
}

func length(dst, raw []byte, _ int) ([]byte, error) {
	if raw[0] != '[' && raw[0] != '{' {
		return append(dst, "null"...), nil
	}
	return strconv.AppendInt(dst, int64(count(raw)), 10), nil
}

func keys(dst, raw []byte, _ int) ([]byte, error) {
	if raw[0] != '{' {
		return append(dst, "null"...), nil
	}
	var names [][]byte
	for name := range jsonscan.Members(raw) {
		names = append(names, name)
	}
	return appendArray(dst, names), nil
}

func index(dst, raw []byte, i int) ([]byte, error) {
	items := slices.Collect(jsonscan.Elements(raw))
	if i < 0 {
		i += len(items)
	}
	if i < 0 || i >= len(items) {
		return nil, errAbsent
	}
	return append(dst, items[i]...), nil
}

// aggregate makes a function of the numbers in an array. Its result is always a double.
func aggregate(reduce func([]float64) float64) function {
	return func(dst, raw []byte, _ int) ([]byte, error) {
		var numbers []float64
		for item := range jsonscan.Elements(raw) {
			if n, err := strconv.ParseFloat(string(item), 64); err == nil {
				numbers = append(numbers, n)
			}
		}
		if len(numbers) == 0 {
			return nil, errors.New("there are no numbers to work on")
		}
		result := reduce(numbers)
		if math.IsInf(result, 0) || math.IsNaN(result) {
			return nil, errors.New("the result is too large for a double")
		}
		if result == math.Trunc(result) {
			return fmt.Appendf(dst, "%.1f", result), nil
		}
		return strconv.AppendFloat(dst, result, 'f', -1, 64), nil
	}
}

func sum(numbers []float64) (total float64) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func mean(numbers []float64) float64 { return sum(numbers) / float64(len(numbers)) }
