package scan

func cutValues(data []byte) int { return indexAfter(data, '\n') }
