modules = ['gate', 'gate_random']
