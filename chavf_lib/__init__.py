"""Classical lip reading: the library behind the chavf notebooks."""
