modules = ['gate', 'gate_random', 'account', 'packages', 'own_abi']
helpers += shared_ctfkit
