"""Join the compiler, the runtimes and the texture files to carry out a request."""
