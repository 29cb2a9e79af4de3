module example.com/go-harness

go 1.21
