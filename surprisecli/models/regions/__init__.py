"""The salient region detector of Kadir and Brady, with surprise or entropy as its measure."""
