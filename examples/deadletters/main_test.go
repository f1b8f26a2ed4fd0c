package main

func Example() {
	main()
	// Output:
	// the old reader:
	//   p-0 paid by card
	//   p-2 paid by transfer
	// redrive:
	//   p-1, from payments offset 1, schema id 1
	// the new reader:
	//   p-1 paid by voucher
}
