package spel

func (m *Machine) format(string, []Value) Value { panic(failure("String.format is not written yet")) }
