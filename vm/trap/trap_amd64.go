package trap

func locate(*symbols)
