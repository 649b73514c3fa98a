"""A private, throwaway Linux machine. The supervisor imports this package, so keep it empty."""
