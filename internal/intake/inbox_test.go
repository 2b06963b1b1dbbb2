package intake

import (
	"errors"
	"testing"

	"github.com/weir/weir/app"
)

func TestInboxKeepsParcelsWholeAndIsBounded(t *testing.T) {
	in := newInbox(4 * app.BatchBytes)
	offer := func(frames int) (*Receipt, error) {
		var p Parcel
		for range frames {
			p.Add(make([]byte, 1024-recordOverhead))
		}
		return in.put(t.Context(), &p, false)
	}
	first, _ := offer(1)
	second, _ := offer(2)
	large, _ := offer(1000)
	if first != second || first == large {
		t.Fatal("small parcels must share a batch, and a large one start its own")
	}
	if _, err := offer(100); !errors.Is(err, ErrFull) {
		t.Fatalf("a full inbox gave %v", err)
	}
	if a, b := len(in.take().records), len(in.take().records); a != 3 || b != 1000 || in.take() != nil {
		t.Fatalf("got batches of %d and %d", a, b)
	}
	if _, err := offer(5000); err != nil {
		t.Fatalf("an empty inbox must take a parcel of any size: %v", err)
	}
	in.settle(first, nil)
	in.close()
	in.settle(large, nil)
	if first.Wait() != nil || !errors.Is(large.Wait(), ErrStopped) {
		t.Error("closing must fail exactly what was not committed")
	}
}
