package view

import "fmt"

// AtPrices says what costs are based on, in words that follow an amount.
func AtPrices(discount float64) string {
	if discount == 0 {
		return "at API list prices"
	}
	return fmt.Sprintf("at %.6g%% off API list prices", discount*100)
}

// DiscountNote names the user's discount in a sentence.
func DiscountNote(discount float64) string {
	return fmt.Sprintf("Your discount of %.6g%% is taken off.", discount*100)
}
