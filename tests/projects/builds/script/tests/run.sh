[ "$(./holds 1)$(./holds 2)$(./holds 4)$(./holds 5)" = 0110 ]
