"""The dialects of the CPU twins. They print functions of scalars, and the facades before them."""
