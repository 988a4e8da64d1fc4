"""Take a checked draft into the minutes. Ids are kept, and what a person has set, added or removed stands."""
