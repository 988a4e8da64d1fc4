"""What the product knows about spoken English and Chinese, as pure functions of text."""
