package main

func Example() {
	main()
	// Output:
	// the guard stopped an unframed record
	// the encoder stopped an invalid value
	// offset 0: u-1 chose free
	// offset 1: u-3 chose pro
}
