"""What an analyst does with a case: looking through it, searching it, and handing it on."""
