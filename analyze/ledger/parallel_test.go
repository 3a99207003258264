package ledger

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPanicInATaskReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "task 3") {
			t.Errorf("recovered %s", cause)
		}
	}()
	inParallel(8, func() func(int) {
		return func(task int) {
			if task == 3 {
				panic("task 3")
			}
		}
	})
}
